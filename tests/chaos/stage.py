"""Real processes, stand-in providers, and the faults that are done to them."""

import http.client
import resource
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from random import Random

from sqlalchemy import func, select

from pipeline.base.db import UNAVAILABLE
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import UNFINISHED
from pipeline.runtime.schema import migrate
from tests.chaos import traffic
from tests.e2e.install import Install
from tests.fakes.http import HANG_UP, Reply
from tests.fakes.push import FakeFcm
from tests.fakes.receiver import FakeReceiver
from tests.fakes.sendgrid import FakeSendGrid, told
from tests.fakes.twilio import FakeTwilio
from tests.servers import Postgres, Redis, eventually
from tests.site import Site

WINDOW, LEASE, TIMEOUT = 8, 3, 3
SENDING_CHANNELS = 3
PROVIDER_FAULTS = ("providers_stall", "providers_refuse", "providers_reset")
EMBEDDED_FAULTS = ("kill_web", "freeze_web", "fill_disk", *PROVIDER_FAULTS)
CLUSTER_FAULTS = (
    "kill_worker",
    "freeze_worker",
    "kill_web",
    "freeze_web",
    "flush_redis",
    "restart_postgres",
    *PROVIDER_FAULTS,
)


class Stage:
    def __init__(self, folder, seed, embedded):
        self.chance, self.embedded, self._stack = Random(seed), embedded, ExitStack()
        self.accepted, self.faults, self.may_be_unknown = {}, Counter(), 0
        self.sendgrid, self.twilio, self.fcm = map(self._keep, (FakeSendGrid(), FakeTwilio(), FakeFcm(folder)))
        self._mood, self._unanswered, self._reported = None, [], 0
        self.sendgrid.react = self.twilio.react = self.fcm.react = self._react
        self.receiver, self._refused_changes = self._keep(FakeReceiver()), Counter()
        self.receiver.react = self._receive
        settings = {"data_dir": folder / "data", **self.sendgrid.settings, **self.twilio.settings, **self.fcm.settings}
        settings |= {
            "send_window": WINDOW,
            "lease": f"{LEASE}s",
            "provider_timeout": f"{TIMEOUT}s",
            "webhook_hosts": self.receiver.host,
            "retry_delays": "1s,1s,2s",
        }
        if not embedded:
            self.postgres, self.redis = self._keep(Postgres(durable=True)), self._keep(Redis())
            settings |= {"database_url": self.postgres.create_database(), "redis_url": self.redis.url}
        self.site = Site(**settings)
        self._keep(self.site.service)
        migrate(self.site.db)
        self.install = self._keep(Install(folder, **settings))

    def _keep(self, thing):
        return self._stack.enter_context(closing(thing))

    def close(self):
        self._stack.close()

    def play(self, messages, faults):
        """Each fault strikes while its share of the traffic is being posted and sent."""
        people = max(messages // traffic.MESSAGES_PER_PERSON, 2 * traffic.AUDIENCE)
        self.site.ok("PUT", "/webhooks/app", {"url": self.receiver.url})
        traffic.prepare(self.site, self.fcm, people)
        self.install.key, calls = self.site.key, list(traffic.calls(self.chance, people, messages))
        self.web = self.install.serve()
        self.workers = [] if self.embedded else [self.install.start("worker") for _ in range(2)]
        kinds = EMBEDDED_FAULTS if self.embedded else CLUSTER_FAULTS
        order = [kind for _ in range(faults) for kind in self.chance.sample(kinds, len(kinds))][:faults]
        with ThreadPoolExecutor(5) as pool:
            for turn, kind in enumerate(order):
                before = len(self.sendgrid.attempts)
                work = [pool.submit(self._post, call) for call in calls[turn::faults]]
                work.append(pool.submit(self._report, Random(self.chance.random())))
                eventually(lambda before=before: len(self.sendgrid.attempts) > before, 300)
                getattr(self, kind)()
                self.faults[kind] += 1
                for each in work:
                    each.result()
        self.settle()
        self._report(self.chance)

    def settle(self):
        def is_quiet():
            with suppress(*UNAVAILABLE), self.site.db.read() as conn:
                events = conn.scalar(select(func.count()).where(Event.fanned_out_at.is_(None)))
                return (
                    not events
                    and conn.scalar(select(Message.id).where(Message.status.in_(UNFINISHED)).limit(1)) is None
                )

        eventually(is_quiet, 900)

    def _insist(self, request):
        """As a careful client does: the same request again, until it is taken."""

        def taken():
            with suppress(OSError, http.client.HTTPException):
                reply = request()
                assert reply.status_code < 300 or reply.status_code == 503, reply.text
                return reply if reply.status_code < 300 else None

        return eventually(taken, 300)

    def _post(self, call):
        key = {"Idempotency-Key": f"call-{call['data']['n']}"}
        self.accepted[self._insist(lambda: self.install.api("POST", "/events", call, key)).json["id"]] = call

    def _report(self, chance):
        """Receipts for what SendGrid took since the last time: repeated, out of order, and for a third never."""
        mails = self.sendgrid.mails[self._reported :]
        self._reported += len(mails)
        heard = [{"id": mail.id, "address": mail.to} for mail in mails if chance.random() < 2 / 3]
        events = [told(kind, message) for message in heard for kind in ("processed", "delivered")]
        events += chance.sample(events, len(events) // 4)
        chance.shuffle(events)
        for at in range(0, len(events), 1000):
            signed = self.sendgrid.signed(events[at : at + 1000])
            self._insist(lambda signed=signed: self.install.http("POST", "/webhooks/sendgrid", *signed))

    def _react(self, message):
        mood = self._mood
        if mood in ("stall", "reset"):
            self._unanswered.append(message)
            time.sleep(TIMEOUT + 0.5 if mood == "stall" else 0)
        return {"reset": HANG_UP, "refuse": Reply(503)}.get(mood)

    def _receive(self, change):
        """The app fails along with the providers. It spares a change that is near the hourly retries."""
        if self._mood not in ("reset", "refuse") or self._refused_changes[change["id"]] == 2:
            return None
        self._refused_changes[change["id"]] += 1
        return HANG_UP if self._mood == "reset" else Reply(503)

    @property
    def unanswered(self):
        return len(self._unanswered)

    def _providers(self, mood):
        self._mood = mood
        time.sleep(self.chance.uniform(0.3, 1.2))
        self._mood = None

    def providers_stall(self):
        self._providers("stall")

    def providers_refuse(self):
        self._providers("refuse")

    def providers_reset(self):
        self._providers("reset")

    def _doubts(self, senders):
        self.may_be_unknown += senders * SENDING_CHANNELS * WINDOW

    def kill_worker(self):
        self._doubts(1)
        self.install.kill(self.workers.pop(0))
        self.workers.append(self.install.start("worker"))

    def kill_web(self):
        self._doubts(self.embedded)
        self.install.kill(self.web)
        self.web = self.install.serve()

    def _freeze(self, process):
        self.install.signal(process, signal.SIGSTOP)
        time.sleep(self.chance.uniform(1, LEASE + 2))
        self.install.signal(process, signal.SIGCONT)

    def freeze_worker(self):
        self._doubts(1)
        self._freeze(self.workers[0])

    def freeze_web(self):
        self._doubts(self.embedded)
        self._freeze(self.web)

    def flush_redis(self):
        self.redis.client.flushall()

    def restart_postgres(self):
        self._doubts(len(self.workers))
        self.postgres.stop()
        self.postgres.start()

    def fill_disk(self):
        self._doubts(1)
        with _no_room_for(int(Path(f"/proc/{self.web.pid}/task/{self.web.pid}/children").read_text().split()[0])):
            time.sleep(self.chance.uniform(1, LEASE + 2))


@contextmanager
def _no_room_for(pid):
    """Every write to a file fails, as on a full disk, which would need root to make."""
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, before[1]))
    yield
    with suppress(ProcessLookupError):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
