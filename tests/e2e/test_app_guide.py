"""The guide's examples, run as they are printed."""

import os
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from flask import Flask
from sqlalchemy import NullPool, create_engine, make_url
from sqlalchemy.orm import declarative_base, sessionmaker

from tests.caller import someone
from tests.commands import zvonek
from tests.fakes.http import HANG_UP, HttpFake, Reply
from tests.pipeline.inbox.bell import Tab

GUIDE = (Path(__file__).parents[2] / "docs/app-guide.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


class Proxy(HttpFake):
    loses_answers = False

    def answer(self, request):
        client = self.site.app.test_client()
        reply = client.open(request.path, method=request.method, data=request.body, headers=dict(request.headers))
        return HANG_UP if self.loses_answers else Reply(reply.status_code, reply.data)


@pytest.fixture
def proxy(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with closing(Proxy()) as proxy:
        proxy.site = site
        yield proxy


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder with each example whose first line names a file."""
    for name, code in re.findall(r"```python\n# (\S+\.py)\n(.*?)```", GUIDE, re.DOTALL):
        (tmp_path / "app" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "app" / name).write_text(code)
    monkeypatch.syspath_prepend(tmp_path / "app")
    return tmp_path / "app"


def test_the_first_calls_fill_an_inbox_and_the_fixture_runs_their_template(site, proxy, project):
    script = "".join(examples("sh")).replace("http://127.0.0.1:8000", proxy.url).replace("zv_demo", site.key)
    subprocess.run(["bash", "-ec", script], check=True, capture_output=True)
    site.work()
    assert [item["title"] for item in Tab(site, {"id": "eva"}).items] == ["Order 42 is on its way"]

    assert zvonek(site.settings, "templates", "export", project / "zvonek").exit_code == 0
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    environment = os.environ | {"PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", f"--basetemp={project.parent / 'temp'}"]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, timeout=300)
    assert "1 passed" in done.stdout, done.stdout


@contextmanager
def django_outbox(url, monkeypatch):
    import django
    from django.conf import settings
    from django.core.management import call_command, get_commands
    from django.db import connection, transaction

    place = {"NAME": url.database, "USER": url.username, "HOST": url.host, "PORT": url.port}
    database = {"ENGINE": "django.db.backends.postgresql", **place}
    # With a time zone, Django would set it for the whole process.
    settings.configure(INSTALLED_APPS=["shop"], DATABASES={"default": database}, TIME_ZONE=None, LOGGING_CONFIG=None)
    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0)

    def notify(event, is_rolled_back):
        with transaction.atomic():
            import_module("shop.models").notify(**event)
            transaction.set_rollback(is_rolled_back)

    assert "relay" in get_commands()
    with closing(connection):
        yield "shop_outbox", notify, import_module("shop.management.commands.relay").relay_one


@contextmanager
def flask_outbox(url, monkeypatch):
    engine = create_engine(url.set(drivername="postgresql+psycopg"), poolclass=NullPool)
    models = SimpleNamespace(Base=declarative_base(), Session=sessionmaker(engine))
    monkeypatch.setitem(sys.modules, "models", models)
    outbox, app = import_module("outbox"), Flask(__name__)
    models.Base.metadata.create_all(engine)
    app.register_blueprint(outbox.blueprint)

    def notify(event, is_rolled_back):
        with models.Session() as session:
            outbox.notify(session, **event)
            session.flush()
            (session.rollback if is_rolled_back else session.commit)()

    assert "relay" in app.cli.commands["outbox"].commands
    yield "outbox", notify, outbox.relay_one


@pytest.mark.parametrize("recipe", [django_outbox, flask_outbox])
def test_the_outbox_sends_what_was_committed_once_although_an_answer_is_lost(
    site, proxy, postgres, sendgrid, project, monkeypatch, recipe
):
    key, eva, url = site.template(), someone(), postgres.create_database()
    monkeypatch.setenv("ZVONEK_URL", proxy.url)
    monkeypatch.setenv("ZVONEK_KEY", site.key)
    with psycopg.connect(url, autocommit=True) as db, recipe(make_url(url), monkeypatch) as (table, notify, relay_one):
        for template, is_rolled_back in ((key, True), (key, False), ("misspelt", False)):
            notify({"template": template, "to": [eva]}, is_rolled_back)
        for is_lost in (True, False):
            proxy.loses_answers = is_lost
            db.execute(f"UPDATE {table} SET due_at = now()")
            assert [relay_one() for _ in range(3)] == [True, True, False]
        ((refusal,),) = db.execute(f"SELECT refusal FROM {table}")
    site.work()
    assert "misspelt" in refusal and len(sendgrid.to(eva["email"])) == 1
