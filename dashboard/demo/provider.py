"""Captures like the real capture provider, and then makes up the receipts that a mailbox would cause."""

import random
from dataclasses import replace
from datetime import timedelta
from queue import SimpleQueue

from pipeline import clock
from pipeline.providers.capture import Capture
from pipeline.providers.protocol import Answer, Outgoing, Report


class SimulatedProvider(Capture):
    confirms = True

    def __init__(self) -> None:
        self.owed: SimpleQueue[Report] = SimpleQueue()

    def send(self, message: Outgoing) -> Answer:
        answer = super().send(message)
        if answer.verb == "accepted" and not answer.reports:
            delivered = Report(f"{message.id} delivered", "delivered", clock.now(), message.id, detail="250 2.0.0 OK")
            self.owed.put(delivered)
            if message.track_opens and message.channel == "email" and random.random() < 0.45:
                at = delivered.at + timedelta(seconds=1)
                self.owed.put(replace(delivered, id=f"{message.id} opened", kind="opened", detail="", at=at))
        return answer
