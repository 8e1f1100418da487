from contextlib import closing

import pytest

from tests.fakes.sendgrid_lifting import LiftingSendGrid


@pytest.fixture
def sendgrid():
    with closing(LiftingSendGrid()) as fake:
        yield fake
