import os
import shutil
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import hypothesis
import pytest
import time_machine

from pipeline.base.clock import set_offset
from pipeline.runtime.schema import migrate
from pipeline.runtime.testing_mark import save_mark
from pipeline.webhooks import urls
from tests.fakes.chat import FakeChat
from tests.fakes.push import FakeFcm, FakeWebPush
from tests.fakes.receiver import FakeReceiver, look_up_loopback
from tests.fakes.sendgrid_lifting import LiftingSendGrid
from tests.fakes.smtp import FakeSmtp
from tests.fakes.twilio import FakeTwilio
from tests.order import long_ones_first
from tests.servers import Postgres, Redis
from tests.shortcuts import resume_collecting_garbage, take_shortcuts
from tests.site import Site

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.settings.load_profile("seeded")

take_shortcuts()
# Some tests save made-up URLs as webhooks, and no request may leave the machine.
urls.look_up = look_up_loopback

for name in [name for name in os.environ if name.startswith("ZVONEK_") or name.lower().endswith("_proxy")]:
    del os.environ[name]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    if processes := os.environ.get("PYTEST_XDIST_WORKER_COUNT"):
        items[:] = long_ones_first(items, int(processes))


def pytest_collection_finish():
    resume_collecting_garbage()


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases"):
        metafunc.parametrize("database", ["sqlite", "postgresql"])


@pytest.fixture
def database():
    """SQLite, unless the test is marked `both_databases`."""
    return "sqlite"


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def redis():
    with closing(Redis()) as server:
        yield server


def _migrated(**settings):
    site = Site(**settings)
    migrate(site.db)
    site.service.close()
    return settings


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    return _migrated(data_dir=tmp_path_factory.mktemp("migrated"))["data_dir"]


@pytest.fixture(scope="session")
def migrated_postgres(postgres):
    return _migrated(database_url=postgres.create_database())["database_url"]


@pytest.fixture
def storage(request, database, tmp_path):
    """The settings of a migrated, empty database of the test's own."""
    if database == "sqlite":
        yield {"data_dir": shutil.copytree(request.getfixturevalue("migrated_sqlite"), tmp_path / "data")}
        return
    postgres = request.getfixturevalue("postgres")
    url = postgres.create_database(like=request.getfixturevalue("migrated_postgres"))
    yield {"data_dir": tmp_path / "data", "database_url": url}
    postgres.drop_database(url)


@pytest.fixture
def open_site(storage):
    """Opens a Site with the given settings. Several in one test share its database, as processes would."""
    with ExitStack() as stack:

        def opened(**settings):
            site = Site(**storage | settings)
            stack.callback(site.service.close)
            return site

        yield opened


@pytest.fixture
def sendgrid():
    with closing(LiftingSendGrid()) as fake:
        yield fake


@pytest.fixture
def smtp():
    with closing(FakeSmtp()) as fake:
        yield fake


@pytest.fixture
def site(open_site, sendgrid):
    return open_site(**sendgrid.settings)


@pytest.fixture
def lab(open_site):
    """A capturing Site in the testing mode, for `lab.advance("3d")`."""
    site = open_site(testing=True)
    with site.db.write() as conn:
        save_mark(conn, timedelta())
    yield site
    set_offset(timedelta())


@pytest.fixture
def clock():
    """A running clock that `shift(timedelta)` and `move_to(datetime)` can move."""
    with time_machine.travel(datetime.now(UTC), tick=True) as traveller:
        yield traveller


@pytest.fixture
def receiver():
    with closing(FakeReceiver()) as fake:
        yield fake


@pytest.fixture
def twilio():
    with closing(FakeTwilio()) as fake:
        yield fake


@pytest.fixture
def chat():
    with closing(FakeChat()) as fake:
        yield fake


@pytest.fixture
def webpush():
    with closing(FakeWebPush()) as fake:
        yield fake


@pytest.fixture
def fcm(tmp_path):
    with closing(FakeFcm(tmp_path)) as fake:
        yield fake
