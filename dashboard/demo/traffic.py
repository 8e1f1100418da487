"""A trickle of live events through the real pipeline, and their receipts through the real tracking code."""

import logging
import re
import time
from itertools import count
from random import Random

from dashboard.demo.brands import some_brand
from dashboard.demo.cast import happening
from dashboard.demo.history import ACTOR
from dashboard.demo.provider import SimulatedProvider
from dashboard.demo.scenes import TICKS
from pipeline.base import clock
from pipeline.intake.events import EventRequest
from pipeline.intake.single_calls import accept
from pipeline.runtime.service import Service
from pipeline.tracking.hits import Hit, record_hits
from pipeline.tracking.receipts import receive
from templates_store.base.errors import UserError
from templates_store.documents.brand_records import brand_exists

RECEIPT_SECONDS = 2
ROUNDS_PER_EVENT = 8
log = logging.getLogger(__name__)


def trickle(service: Service) -> None:
    ticks = [_post_an_event, *TICKS]
    for turn in count():
        time.sleep(RECEIPT_SECONDS)
        deliver_receipts(service)
        for tick in ticks:
            try:
                tick(service, turn)
            except UserError as refusal:
                # A visitor may have edited or archived the template.
                log.info("The demo's own event was refused: %s", refusal.message)


def _post_an_event(service: Service, turn: int) -> None:
    if turn % ROUNDS_PER_EVENT == 0:
        template, data, person = happening(Random())
        brand = some_brand(Random())
        with service.db.read() as conn:
            # Whoever tries the demo may have deleted it.
            named = {"brand": brand} if brand_exists(conn, brand) else {}
        call = {"template": template, "data": data, "to": [person.id], **named}
        accept(service, EventRequest.model_validate(call), ACTOR)


def deliver_receipts(service: Service) -> None:
    for providers in service.providers.values():
        for provider in providers:
            if isinstance(provider, SimulatedProvider):
                receive(service, provider.name, [provider.owed.get() for _ in range(provider.owed.qsize())])
                while provider.to_be_read and provider.to_be_read[0][0] <= clock.now():
                    _read(service, provider.to_be_read.popleft()[1])


def _read(service: Service, html: str) -> None:
    """A made-up reader loads the pixel, and may follow the first link."""
    urls, now = service.tracking_urls, clock.now()
    opened = filter(None, map(urls.read_pixel, re.findall(r'/open/([^"]+)', html)))
    clicks = filter(None, map(urls.read_click, re.findall(r'/click/([^"]+)', html)[: Random().random() < 0.3]))
    hits = [*(Hit(each, now, False) for each in opened), *(Hit(each.message_id, now, False, each) for each in clicks)]
    with service.db.write() as conn:
        record_hits(conn, service, hits)
