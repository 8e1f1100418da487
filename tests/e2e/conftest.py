from contextlib import ExitStack, closing

import pytest

from tests.e2e.install import Install


@pytest.fixture
def install(tmp_path):
    """Makes an Install with the given settings, and kills its processes afterwards."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(closing(Install(tmp_path, **settings)))


@pytest.fixture
def cluster(postgres, redis):
    return {"database_url": postgres.create_database(), "redis_url": redis.url}
