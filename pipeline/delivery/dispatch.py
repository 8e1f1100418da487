"""Which provider takes a message right now."""

from collections.abc import Collection
from typing import Literal

from sqlalchemy import Connection

from pipeline.delivery.circuits import load_circuits, state_of
from pipeline.providers.protocol import Provider
from pipeline.rules.case import Case
from pipeline.service import Service


class Dispatcher:
    """Serves one claim."""

    def __init__(self, conn: Connection, service: Service, channel: str, busy: Collection[str]) -> None:
        """`busy` names the providers with which this worker has something in flight."""
        self._providers = service.providers[channel]
        self._circuits = load_circuits(conn, channel)
        self._busy = set(busy)

    def choose(self, case: Case) -> Provider | Literal["down", "later"]:
        """`later` leaves the message in the queue, for a place that will come in a moment."""
        otherwise: Literal["down", "later"] = "down"
        for provider in self._providers:
            state = state_of(self._circuits, provider.name)
            if state == "trial" and provider.name in self._busy:
                otherwise = "later"
            elif state != "open":
                self._busy.add(provider.name)
                return provider
        return otherwise
