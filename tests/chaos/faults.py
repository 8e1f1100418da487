"""A chaos run: the faults, and the traffic that each strikes into."""

import math
import resource
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from random import Random

from sqlalchemy import select

from pipeline.base import clock
from pipeline.messages.changes import apply_changes, lock_messages
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from tests.chaos.app import MESSAGES_IN_A_ROUND
from tests.chaos.judge import failovers
from tests.chaos.providers import TIMEOUT
from tests.chaos.stage import Stage
from tests.chaos.traffic import Crowd
from tests.servers import eventually

WINDOW, LEASE = 8, 3
SETTINGS = {"send_window": WINDOW, "lease": f"{LEASE}s", "provider_timeout": f"{TIMEOUT}s", "retry_delays": "1s,1s,2s"}
SENDING_CHANNELS = 4
# So many people that no digest has more members than it lists.
MESSAGES_PER_PERSON = 15
PROVIDER_FAULTS = ("providers_stall", "providers_refuse", "providers_reset", "first_provider_down")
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
LAST_STEP = "/pauses/template:offer"


class ChaosStage(Stage):
    def __init__(self, folder, seed, embedded):
        super().__init__(folder, embedded, **SETTINGS)
        self.chance, self.faults, self._in_flight = Random(seed), Counter(), 0

    def play(self, messages, faults):
        """Each fault strikes while its share of the scenes is being played."""
        people = max(messages // MESSAGES_PER_PERSON, 100)
        self.start(Crowd(people, readers=people))
        rounds = [self.app.round(self.chance) for _ in range(math.ceil(messages / MESSAGES_IN_A_ROUND))]
        scenes = [scene for each in rounds for scene in each]
        scenes.insert(len(scenes) // 2, partial(self.app.send_news, Random(0)))
        kinds = EMBEDDED_FAULTS if self.embedded else CLUSTER_FAULTS
        order = [kind for _ in range(faults) for kind in self.chance.sample(kinds, len(kinds))][:faults]
        # Held through the first round, so that however slow the machine is, its goals find a step to stop.
        self.app.api("PUT", LAST_STEP, {})
        with ThreadPoolExecutor(5) as pool:
            for turn, kind in enumerate(order):
                start, end = (len(scenes) * each // faults for each in (turn, turn + 1))
                print(f"{time.strftime('%X')} fault {turn + 1} of {faults}: {kind}", flush=True)
                self._strike(kind, pool, scenes[start:end])
                if start <= len(rounds[0]) < end:
                    self.app.api("DELETE", LAST_STEP)
        self.settle()
        self.app.report_receipts(self.chance)
        self.record.may_be_unknown = self._in_flight + len(self.providers.unanswered)

    def _strike(self, kind, pool, scenes):
        before = len(self.record.arrivals)
        work = [
            pool.submit(scene) for scene in (*scenes, partial(self.app.report_receipts, Random(self.chance.random())))
        ]
        # Once sending has begun, or soon after the scenes if all that they asked for has to wait.
        with suppress(AssertionError):
            eventually(lambda: len(self.record.arrivals) > before, 5)
        getattr(self, kind)()
        self.faults[kind] += 1
        for each in work:
            each.result()

    def plant_a_lost_write(self):
        """Puts one sent SMS back into the queue, as a database that forgot a commit would."""
        refusing = {each.to for each in self.record.refusals}
        with self.site.db.write() as conn:
            sent = select(Message.id, Message.recipient_id).where(Message.status == "sent", Message.channel == "sms")
            chosen = next(id for id, recipient in conn.execute(sent).all() if recipient not in refusing)
            (message,) = lock_messages(conn, [chosen]).values()
            apply_changes(conn, [(message, becomes("waiting", "queued"))], clock.now())
        self.settle()

    def _providers(self, mood):
        self.providers.mood = mood
        time.sleep(self.chance.uniform(0.3, 1.2))
        self.providers.mood = None

    def providers_stall(self):
        self._providers("stall")

    def providers_refuse(self):
        self._providers("refuse")

    def providers_reset(self):
        self._providers("reset")

    def first_provider_down(self):
        """SendGrid refuses our key or is unavailable, until Postmark has taken a mail that SendGrid turned away."""
        before, chance = failovers(self.record), Random(self.chance.random())
        self.providers.mood = self.chance.choice((401, 503))

        def has_failed_over():
            self.app.send("code", chance)
            with suppress(AssertionError):
                return eventually(lambda: time.sleep(0.3) or failovers(self.record) > before, 20)

        eventually(has_failed_over, 600)
        self.providers.mood = None

    def _doubts(self, senders):
        self._in_flight += senders * SENDING_CHANNELS * WINDOW

    def kill_worker(self):
        self._doubts(1)
        self.install.kill(self.workers.pop(0))
        self.workers.append(self.install.start("worker"))

    def kill_web(self):
        self._doubts(self.embedded)
        self.install.kill(self.web)
        self.serve()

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
