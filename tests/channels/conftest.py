from contextlib import closing

import pytest

from tests.fakes.push import FakeFcm, FakeWebPush
from tests.fakes.twilio import FakeTwilio


@pytest.fixture
def twilio():
    with closing(FakeTwilio()) as fake:
        yield fake


@pytest.fixture
def webpush():
    with closing(FakeWebPush()) as fake:
        yield fake


@pytest.fixture
def fcm(tmp_path):
    with closing(FakeFcm(tmp_path)) as fake:
        yield fake
