"""The stand-ins of a run: how they misbehave, the log that they keep, and the receipts that they send."""

import time
from base64 import b64decode
from collections import Counter
from functools import partial
from hashlib import sha256
from urllib.parse import urlsplit

from tests.chaos.record import Arrival
from tests.chaos.traffic import MARK, owner_of_phone
from tests.fakes.chat import FakeChat
from tests.fakes.http import HANG_UP, Reply
from tests.fakes.postmark import FakePostmark
from tests.fakes.push import FakeFcm
from tests.fakes.receiver import FakeReceiver
from tests.fakes.sendgrid import FakeSendGrid, refusal, told
from tests.fakes.twilio import FakeTwilio

TIMEOUT = 3


def fingerprints(files):
    return tuple((name, sha256(content).hexdigest()) for name, content in files)


class Providers:
    """`mood` is None, `stall`, `refuse` or `reset` for all of them, or the status with which SendGrid alone refuses."""

    def __init__(self, folder, record):
        self.record, self.mood, self.unanswered = record, None, []
        self.sendgrid, self.postmark, self.twilio = FakeSendGrid(), FakePostmark(), FakeTwilio()
        self.fcm, self.chat, self.receiver = FakeFcm(folder), FakeChat(), FakeReceiver()
        self.sendgrid.react, self.postmark.react = self._at_sendgrid, self._at_postmark
        self.twilio.react = lambda form: self._take("twilio", "sms", owner_of_phone(form["To"]), form["Body"])
        self.fcm.react = lambda push: self._take("fcm", "push", push.to, push.title)
        self.chat.react = lambda post: self._take("chat", "chat", post.to, post.text)
        self.receiver.react, self.receiver.accepted = self._receive, record.posted
        self._refused_changes, self._reported = Counter(), Counter()
        self._senders = (self.sendgrid, self.postmark, self.twilio, self.fcm, self.chat)

    @property
    def settings(self):
        settings = {name: value for fake in self._senders for name, value in fake.settings.items()}
        return settings | {"email_providers": "sendgrid,postmark", "webhook_hosts": self.receiver.host}

    def close(self):
        for fake in (*self._senders, self.receiver):
            fake.close()

    def _at_sendgrid(self, mail):
        mood = self.mood
        down = refusal(mood) if isinstance(mood, int) else None
        if mail.is_probe:
            # Down alone, it passes probes: with its circuit open from an earlier fault, it would get no mail to refuse.
            return Reply(503) if mood and not down else None
        files = [(each["filename"], b64decode(each["content"])) for each in mail.payload.get("attachments", ())]
        return self._take_mail("sendgrid", mail, files, down)

    def _at_postmark(self, mail):
        return self._take_mail("postmark", mail, [(name, content) for name, _, content in mail.files])

    def _take_mail(self, provider, mail, files, down=None):
        return self._take(provider, "email", mail.to.partition("@")[0], mail.subject, mail.text, files, down)

    def _take(self, provider, channel, to, title, listing="", files=(), down=None):
        mood, arrival = self.mood, partial(Arrival, channel=channel, to=to, at=time.time(), provider=provider)
        marks = MARK.findall(title) + [(n, template, None, _) for n, template, _, _ in MARK.findall(listing)]
        reply = down or {"reset": HANG_UP, "refuse": Reply(503)}.get(mood)
        log = self.record.arrivals if reply is None or reply is HANG_UP else self.record.turned_away
        log.extend([arrival(int(n), template, side=side, files=fingerprints(files)) for n, template, side, _ in marks])
        if mood in ("stall", "reset"):
            self.unanswered.append(to)
            time.sleep(TIMEOUT + 0.5 if mood == "stall" else 0)
        return reply

    def _receive(self, change):
        """The app fails along with the providers. It spares a change that is near the hourly retries."""
        mood = self.mood
        if mood not in ("reset", "refuse") or self._refused_changes[change["id"]] == 2:
            return None
        self._refused_changes[change["id"]] += 1
        return HANG_UP if mood == "reset" else Reply(503)

    def latest_unsubscribe_link(self):
        """The recipient, the template and the link's path, of a recent mail that is no digest and no guest's."""
        for mail in reversed(self.postmark.mails[-20:] + self.sendgrid.mails[-20:]):
            if (mark := MARK.fullmatch(mail.subject)) and mail.to[0] == "p":
                return mark[4], mark[2], urlsplit(mail.headers["List-Unsubscribe"].strip("<>")).path
        return None

    def receipts(self, chance):
        """The calls that report on mail since the last time: repeated, out of order, and for a third never."""
        heard = [{"id": mail.id, "address": mail.to} for mail in self._newly_heard(self.sendgrid, chance)]
        events = [told(kind, message) for message in heard for kind in ("processed", "delivered")]
        events += chance.sample(events, len(events) // 4)
        chance.shuffle(events)
        for at in range(0, len(events), 1000):
            yield "/webhooks/sendgrid", *self.sendgrid.signed(events[at : at + 1000])
        # Postmark makes a call for each.
        for mail in self._newly_heard(self.postmark, chance)[:10]:
            yield "/webhooks/postmark", *self.postmark.callback(mail, "delivered")

    def _newly_heard(self, fake, chance):
        mails = fake.mails[self._reported[fake] :]
        self._reported[fake] += len(mails)
        return [mail for mail in mails if chance.random() < 2 / 3]
