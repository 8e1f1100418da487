"""The ways Zvonek is installed and started."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.e2e.install import ZVONEK
from tests.servers import eventually

ROOT = Path(__file__).parents[2]
UV = str(Path(ZVONEK).with_name("uv"))


def test_installed_from_git_the_demo_serves_and_the_readmes_curl_works(install, tmp_path):
    """Installing from a git URL builds the wheel. Only the dependencies come from this environment."""
    venv = tmp_path / "venv"
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, venv], check=True)
    subprocess.run([UV, "pip", "install", "--quiet", "--no-deps", "--python", venv, f"git+{ROOT.as_uri()}"], check=True)
    next(venv.glob("lib/*/site-packages")).joinpath("dependencies.pth").write_text(sysconfig.get_path("purelib"))
    zvonek = install(program=str(venv / "bin/zvonek"), email_providers="sendgrid")
    zvonek.serve("demo")
    assert "This is a demo" in zvonek.http("GET", "/login").text
    for path in ("/static/zvonek.css", "/static/vendor/plotly.min.js", "/api/v1/docs"):
        assert zvonek.http("GET", path).status_code == 200
    curl = re.search(r"^curl .*?^```", (ROOT / "README.md").read_text(), re.M | re.S)[0].removesuffix("```")
    answer = subprocess.run(curl.replace(":8000", f":{zvonek.port}"), shell=True, capture_output=True, text=True)
    zvonek.key, event = "zv_demo", re.search(r"evt_\w+", answer.stdout)[0]
    eventually(lambda: zvonek.counts(event) == {"delivered": 1})


def test_gunicorn_serves_the_wsgi_module(install):
    zvonek = install()
    arguments = ["wsgi:app", "--pythonpath", ROOT, "--bind", f"127.0.0.1:{zvonek.port}", "--no-control-socket"]
    zvonek.until_healthy(zvonek.start(*arguments, "--workers", 2, program=Path(ZVONEK).with_name("gunicorn")))
    assert zvonek.ok("GET", "/messages") == {"items": [], "next": None}


@pytest.mark.parametrize("on_postgres", [False, True])
def test_migrating_twice_at_once_is_safe(install, request, on_postgres):
    zvonek = install(**{"database_url": request.getfixturevalue("postgres").create_database()} if on_postgres else {})
    assert [each.wait(120) for each in [zvonek.start("migrate"), zvonek.start("migrate")]] == [0, 0], zvonek.log


def test_a_bad_setting_stops_the_start_with_one_line(install):
    done = install(lease="soon").run("serve")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "ZVONEK_LEASE" in line
