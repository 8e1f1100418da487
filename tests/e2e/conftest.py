from contextlib import ExitStack, closing
from functools import cached_property

import pytest

from tests.commands import zvonek
from tests.e2e.install import Install


class QuickInstall(Install):
    @cached_property
    def key(self):
        """Made without starting another process."""
        return zvonek(self.settings, "keys", "create", "tests").stdout.strip()


@pytest.fixture
def install(tmp_path):
    """Makes an Install with the given settings, and kills its processes afterwards."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(closing(QuickInstall(tmp_path, **settings)))


@pytest.fixture
def cluster(postgres, redis):
    return {"database_url": postgres.create_database(), "redis_url": redis.url}
