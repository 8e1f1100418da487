"""The web process keeps watch by itself."""

import json
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.fakes.pager import HEARTBEAT, FakePager
from tests.servers import eventually


@pytest.mark.parametrize("options", [[], ["--preload", "--workers", "2"]])
def test_gunicorn_pages_with_no_worker_and_no_request(install, options):
    with closing(FakePager()) as pager:
        zvonek = install(**pager.settings, alert_interval="0.5s", alert_stall_after="3s")
        place = ["--pythonpath", Path(__file__).parents[2], "--bind", f"127.0.0.1:{zvonek.port}", "--no-control-socket"]
        server = zvonek.start("wsgi:app", *place, *options, program=str(Path(sys.executable).with_name("gunicorn")))
        eventually(lambda: pager.states("no_worker") and pager.got[HEARTBEAT], 180)
        zvonek.until_healthy(server)
        assert zvonek.http("GET", "/healthz/pipeline").status_code == 503
        assert pager.states("no_worker") == ["firing"]
        assert any("alert_id" in json.loads(line) for line in zvonek.log.splitlines() if line.startswith("{"))
