"""The app and its people: the scenes that they play through the API, each written down in the record."""

import http.client
import itertools
import time
from base64 import b64encode
from contextlib import suppress
from functools import partial
from random import Random

from sqlalchemy import func, select
from sqlalchemy.orm import aliased

from pipeline.base.db import UNAVAILABLE
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import ON_ITS_WAY
from tests.chaos.providers import fingerprints
from tests.chaos.record import Call, Refusal
from tests.chaos.traffic import GOAL, address_of, person_of
from tests.chaos.waiting import patiently

AUDIENCE, BYSTANDERS, BATCH = 25, 5, 10
TEMPLATES = ("everywhere", "plain", "digested", "code", "invoice", "trial", "welcome")
REFUSALS = ("opt-out", "suppression", "mute", "goal")
MESSAGES_IN_A_ROUND = 900
"""Roughly, with its share of the newsletter."""
TERMS = Random(0).randbytes(3000)
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class App:
    def __init__(self, stage, crowd):
        self.install, self.db, self.providers, self.record = stage.install, stage.site.db, stage.providers, stage.record
        self.crowd, self._numbers, self._guests = crowd, itertools.count(), list(crowd.guests)

    def round(self, chance):
        """Every scene once, in any order. Each has a seed of its own, so they can be played side by side."""
        scenes = [partial(self.send, template) for template in TEMPLATES] + [self.send_batch]
        scenes += [partial(self.refuse, kind, chance.choice(self.crowd.people)) for kind in REFUSALS]
        for kind in REFUSALS[: len(self._guests)]:
            scenes.append(partial(self.merge, kind, self._guests.pop(chance.randrange(len(self._guests)))))
        chance.shuffle(scenes)
        return [partial(scene, Random(chance.random())) for scene in (*scenes, self.unsubscribe)]

    def send(self, template, chance, size=AUDIENCE, also=()):
        self._post(chance, template, dict.fromkeys([*also, *chance.sample(self.crowd.people, size)]))

    def send_news(self, chance):
        self._post(chance, "news", topic="readers")

    def send_batch(self, chance):
        drafts = [
            self._draft(chance, chance.choice(TEMPLATES), [chance.choice(self.crowd.people)]) for _ in range(BATCH)
        ]
        drafts += [self._draft(chance, "digested", drafts[0][2].to) for _ in range(2)]

        def taken():
            items = self.api("POST", "/events/batch", {"events": [body | key for body, key, _ in drafts]})["items"]
            assert all(item["error"]["code"] == "unavailable" for item in items if "error" in item), items
            return all("id" in item for item in items) and items

        for item, (_, _, call) in zip(patiently(taken), drafts, strict=True):
            self.record.calls[item["id"]] = call._replace(answered=time.time(), in_batch=True)

    def refuse(self, kind, person, chance):
        """A call that the refusal races with, the refusal, and a call that it must stop."""
        self._aim(kind, chance, person)
        self._refuse(kind, person, chance)
        self._aim(kind, chance, person)

    def merge(self, kind, guest, chance):
        """A guest refuses, and is then merged while messages for both ids are under way."""
        person = person_of(guest)
        self._aim(kind, chance, guest, person)
        refusal = self._refuse(kind, guest, chance)
        self.send(chance.choice(TEMPLATES), chance, BYSTANDERS, (guest, person))
        began = time.time()
        self.api("POST", f"/recipients/{person}/merge", {"from": guest})
        merge = self._note("merge", guest, began, reason="duplicate")
        # An opt-out at the address that is given up becomes the person's own choice.
        reason = "opted_out" if kind == "suppression" else refusal.reason
        self.record.refusals.append(
            refusal._replace(to=person, reason=reason, gone=merge.gone, merged_at=merge.answered)
        )
        self._aim(kind, chance, guest, person)

    def unsubscribe(self, chance):
        def link():
            return self.providers.latest_unsubscribe_link() or self.send("code", chance, 1) or time.sleep(1)

        (person, template, path), began = patiently(link), time.time()
        self.insist(lambda: self.install.http("POST", path, "List-Unsubscribe=One-Click", FORM))
        self._note("unsubscribe", person, began, channel="email", template=template, reason="opted_out")
        self.send(template, chance, BYSTANDERS, [person])

    def report_receipts(self, chance):
        for call in self.providers.receipts(chance):
            self.insist(partial(self.install.http, "POST", *call))

    def _aim(self, kind, chance, *recipients):
        """Posts a call that a refusal of this kind covers."""
        if kind == "mute":
            template = chance.choice(("plain", "digested", "welcome"))
            self._post(chance, template, topic=self.crowd.thread_of(recipients[0]))
        else:
            template = {"goal": "welcome", "opt-out": "everywhere"}.get(kind) or chance.choice(TEMPLATES)
            self.send(template, chance, BYSTANDERS, recipients)

    def _refuse(self, kind, to, chance):
        began, preferences = time.time(), f"/recipients/{to}/preferences"
        if kind == "opt-out":
            channel = chance.choice(("email", "sms"))
            self.api("PATCH", preferences, {"choices": {"*": {channel: False}}})
            return self._note(kind, to, began, channel=channel, reason="opted_out")
        if kind == "suppression":
            self.api("PUT", f"/suppressions/{address_of(to)}", {"reason": "opt_out" if to[0] == "g" else "manual"})
            return self._note(kind, to, began, channel="email", reason="suppressed")
        if kind == "mute":
            self.api("PATCH", preferences, {"muted": {self.crowd.thread_of(to): True}})
            return self._note(kind, to, began, topic=self.crowd.thread_of(to), reason="muted")
        self.api("POST", "/goals", {"goal": GOAL, "recipient": to})
        return self._note(kind, to, began, reason="goal_reached")

    def _note(self, kind, to, began, **scope):
        answered, carrier = time.time(), aliased(Message)
        on_their_way = (
            select(Event.data, Message.template_key, Message.channel)
            .join(Event, Event.id == Message.event_id)
            .join(carrier, carrier.id == func.coalesce(Message.digest_id, Message.id))
            .where(Message.recipient_id == (person_of(to) if kind == "merge" else to), carrier.status.in_(ON_ITS_WAY))
        )

        def read():
            with suppress(*UNAVAILABLE), self.db.read() as conn:
                return [frozenset((data["n"], *rest) for data, *rest in conn.execute(on_their_way))]

        refusal = Refusal(kind, to, began, answered, *patiently(read), **scope)
        self.record.refusals.append(refusal)
        return refusal

    def _draft(self, chance, template, to=(), topic=None):
        n = next(self._numbers)
        body = {"template": template, "data": {"n": n}, **({"topic": topic} if topic else {"to": list(to)})}
        files = []
        if template == "invoice":
            files = [(f"invoice-{n}.pdf", chance.randbytes(chance.randint(1, 20_000))), ("terms.pdf", TERMS)]
            body["attachments"] = [
                {"name": name, "content_type": "application/pdf", "content": b64encode(content).decode()}
                for name, content in files
            ]
        call = Call(n, template, tuple(to or self.crowd.topics[topic]), time.time(), 0, topic, fingerprints(files))
        return body, {"idempotency_key": f"call-{n}"}, call

    def _post(self, chance, template, to=(), topic=None):
        body, key, call = self._draft(chance, template, to, topic)
        event = self.api("POST", "/events", body, {"Idempotency-Key": key["idempotency_key"]})["id"]
        self.record.calls[event] = call._replace(answered=time.time())

    def api(self, *request):
        return self.insist(partial(self.install.api, *request)).json

    def insist(self, request):
        """As a careful client does: the same request again, until it is taken."""

        def taken():
            with suppress(OSError, http.client.HTTPException):
                reply = request()
                assert reply.status_code < 300 or reply.status_code == 503, f"{reply.status_code} {reply.text}"
                return reply if reply.status_code < 300 else None

        return patiently(taken)
