"""Zvonek as real processes between the app and the stand-ins."""

from contextlib import ExitStack, closing, suppress

from sqlalchemy import select

from pipeline.base.db import UNAVAILABLE
from pipeline.messages.rollups import Selection, totals_by
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import UNFINISHED
from pipeline.runtime.schema import migrate
from tests.chaos import traffic
from tests.chaos.app import App
from tests.chaos.providers import Providers
from tests.chaos.record import Record
from tests.chaos.waiting import patiently
from tests.e2e.install import Install
from tests.feed import FeedReader
from tests.servers import Postgres, Redis
from tests.site import Site, expected_rollups


class Stage:
    def __init__(self, folder, embedded, **settings):
        self.embedded, self.record, self._stack = embedded, Record(), ExitStack()
        self.providers = self._keep(Providers(folder, self.record))
        settings |= {"data_dir": folder / "data", **self.providers.settings}
        if not embedded:
            self.postgres, self.redis = self._keep(Postgres(durable=True)), self._keep(Redis())
            settings |= {"database_url": self.postgres.create_database(), "redis_url": self.redis.url}
        self.site = Site(**settings)
        self._keep(self.site.service)
        migrate(self.site.db)
        self.install, self._feed = self._keep(Install(folder, **settings)), FeedReader(self.site, "limit=500")

    def _keep(self, thing):
        return self._stack.enter_context(closing(thing))

    def close(self):
        self._stack.close()

    def start(self, crowd):
        traffic.prepare(self.site, self.providers, crowd)
        self.install.key, self.app = self.site.key, App(self, crowd)
        self.workers = [] if self.embedded else [self.install.start("worker") for _ in range(2)]
        self.serve()

    def serve(self):
        self.web = self.install.start("serve", "--port", self.install.port)

        def is_healthy():
            assert self.web.poll() is None, self.install.log
            with suppress(OSError):
                return self.install.http("GET", "/healthz").status_code == 200

        patiently(is_healthy)

    def settle(self):
        pending = select(Event.id).where(Event.fanned_out_at.is_(None)).limit(1)
        unfinished = select(Message.id).where(Message.status.in_(UNFINISHED)).limit(1)

        def is_quiet():
            with suppress(*UNAVAILABLE), self.site.db.read() as conn:
                return not (conn.scalar(pending) or conn.scalar(unfinished))

        # What never ends is the judge's to name.
        with suppress(AssertionError):
            patiently(is_quiet)

    def finished_record(self):
        """Completes the record, once the webhook has caught up or has had its time."""
        record = self.record

        def is_whole():
            """A late answer may still settle an `unknown` message, so the rows are read until the feed stands still."""
            record.feed += self._feed.items()
            record.copy_rows(self.site.db)
            record.rollups_match = self._rollups() == expected_rollups(record.messages.values())
            record.feed += (late := self._feed.items())
            return not late

        patiently(is_whole)
        with suppress(AssertionError):
            patiently(lambda: len({each["id"] for each in list(record.posted)}) >= len(record.feed))
        return record

    def _rollups(self):
        with self.site.db.read() as conn:
            stored = totals_by(conn, Selection(), "bucket", "template_key", "channel", "provider", "measure")
        return {key: sums[key[-1]] for key, sums in stored.items() if key[2] and key[-1] != "created"}
