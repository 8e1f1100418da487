"""A webhook to the demo's own sample app, which the live traffic keeps busy."""

from urllib.parse import urlsplit

from sqlalchemy import insert, update

from pipeline.base import clock
from pipeline.feed.positions import place_all, read_bounds
from pipeline.models.feed import Webhook
from pipeline.runtime.service import Service
from pipeline.webhooks.signing import cipher, new_secret

KEY = "demo-shop"
PATH = "/demo/app/webhook"
# So that the screen has attempts to show as soon as the demo runs.
OWED = 8


def seed(service: Service) -> None:
    place_all(service.db)
    with service.db.write() as conn:
        secret, position = cipher(service.signing_keys).encrypt(new_secret()), max(read_bounds(conn).head - OWED, 0)
        url = service.public_url + PATH
        conn.execute(insert(Webhook).values(key=KEY, url=url, created_at=clock.now(), secret=secret, position=position))


def point_at_this_run(service: Service) -> None:
    """Allows the demo's own address, whose port may differ from the last run's."""
    service.settings.webhook_hosts = [urlsplit(service.public_url).netloc]
    with service.db.write() as conn:
        conn.execute(update(Webhook).filter_by(key=KEY).values(url=service.public_url + PATH))
