"""`zvonek demo`: the real product on sample data, with a simulated provider."""

import shutil
from datetime import timedelta
from pathlib import Path
from threading import Thread

import click
from flask import Flask

from dashboard.demo import incident, sample_app
from dashboard.demo.provider import SimulatedProvider
from dashboard.demo.scenes import webhooks
from dashboard.demo.seed import API_KEY, PASSWORD, seed
from dashboard.demo.traffic import trickle
from dashboard.server import Server
from dashboard.staff.roles import ROLES
from pipeline.providers.registry import AllSettings
from pipeline.runtime.schema import migrate
from pipeline.runtime.service import Service
from templates_store.base.orm import Json

SEEDING, SEEDED = "demo-seeding", "demo-seeded"
SENDER = "Demo shop <hello@example.com>"
# So that a visitor sees an incident through in a minute.
BRISK: Json = {"alert_interval": timedelta(seconds=3), "retry_delays": [timedelta(seconds=n) for n in (3, 10, 30, 60)]}


def demo_service(folder: Path, url: str) -> Service:
    """Sets the folder up on first use. Built without reading the environment, so no real provider can get in."""
    if (folder / SEEDING).exists():
        shutil.rmtree(folder)
    is_new = not (folder / SEEDED).exists()
    if is_new and folder.exists() and any(folder.iterdir()):
        raise click.ClickException(f"{folder} holds something other than a demo. Choose another --folder.")
    place: Json = {"data_dir": folder, "public_url": url, "dns_resolver": "off", "inbox_origins": ["*"]}
    service = Service(AllSettings.model_construct(**place, **BRISK, tracking="own", email_from=SENDER))
    # No chat service reports a delivery, so the demo makes none up.
    service.providers = service.providers | {
        each: [SimulatedProvider()] for each in service.providers if each != "chat"
    }
    if is_new:
        (folder / SEEDING).touch()
    migrate(service.db)
    if is_new:
        seed(service)
        (folder / SEEDING).rename(folder / SEEDED)
    return service


def add_demo_routes(app: Flask) -> None:
    app.config["DEMO"] = {"password": PASSWORD, "api_key": API_KEY}
    app.register_blueprint(incident.routes)
    app.register_blueprint(sample_app.routes)


def run_demo(folder: Path, port: int) -> None:
    url = f"http://127.0.0.1:{port}"
    click.echo(f"Preparing the demo in {folder} …")
    service = demo_service(folder, url)
    webhooks.point_at_this_run(service)

    def prepare(app: Flask) -> None:
        add_demo_routes(app)
        Thread(target=trickle, args=(service,), name="demo-traffic", daemon=True).start()

    server = Server(service, "127.0.0.1", port, prepare)
    click.echo(f"\nZvonek's demo is at {url}/admin/ and sends nothing.\n")
    for role in reversed(ROLES):
        click.echo(f"  {role + '@example.com':<22}password: {PASSWORD}")
    click.echo(f"  API key: {API_KEY}\n\nStop with Ctrl-C. Delete {folder} to start afresh.")
    server.run()
