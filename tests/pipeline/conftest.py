import os
from contextlib import closing

import pytest

from tests.fakes.mailgun import FakeMailgun
from tests.fakes.postmark import FakePostmark
from tests.fakes.ses import ENVIRONMENT, FakeSes


@pytest.fixture
def ses(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    with closing(FakeSes()) as fake:
        yield fake


@pytest.fixture
def postmark():
    with closing(FakePostmark()) as fake:
        yield fake


@pytest.fixture
def mailgun():
    with closing(FakeMailgun()) as fake:
        yield fake
