"""Paces the devices that take only so many messages, such as chat hooks, over all workers and all who share one.

A device has a gate, which opens when it may get the next message. A message that finds the gate shut is given a time
in the device's line and leaves the head of the queue, so that other devices' messages pass it. Each priority has a
line of its own. Gates and the ends of lines are rows of `allowances`.
"""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from pipeline.base.settings import CAPTURE
from pipeline.models.operations import RateAllowance
from pipeline.models.status import PRIORITIES, becomes
from pipeline.providers.protocol import Provider
from pipeline.providers.registry import DEVICE_KINDS
from pipeline.recipients.devices import shared_key
from pipeline.rules.context import RuleContext
from templates_store.base.orm import Json, upsert

# Workers notice due work twice a second. Without this, a message that went a little late would shut out the next.
SLACK = timedelta(seconds=0.6)
# A line keeps the times of messages that were cancelled since. No newcomer waits longer than this for those.
LONGEST_LINE = timedelta(minutes=10)
# A gate that has stood open this long has nobody in its lines.
UNUSED = timedelta(seconds=5)
_LOCK = "paced devices"


def gate_of(context: RuleContext, provider: Provider) -> str | None:
    """The name of the gate that the message must pass, if any."""
    device = context.device
    is_paced = device and DEVICE_KINDS[device.provider].spacing and provider.name != CAPTURE
    return f"device {shared_key(device)}" if device and is_paced else None


class Pacer:
    """Serves one transaction. It makes no query unless it meets a paced device."""

    def __init__(self, conn: Connection, now: datetime, busy: Collection[str] = ()) -> None:
        """`busy` names the gates behind which this worker has an attempt in flight."""
        self._conn, self._now, self._busy = conn, now, busy
        self._times: dict[str, datetime] = {}
        self._changed: set[str] = set()

    def wait(self, gate: str, context: RuleContext) -> Json | None:
        """None if the message may go now, which shuts the gate. Otherwise the values that make it wait."""
        assert context.device
        kind, message = DEVICE_KINDS[context.device.provider], context.message
        assert kind.spacing
        line = f"{gate} {message.priority}"
        if self._load(gate) <= self._now and not self._would_push_in(gate, line, context):
            self._set(gate, self._now + kind.spacing)
            # One at a time, so that a slow device takes one place in the send window however many messages it has.
            if gate not in self._busy:
                return None
        turn = max(self._times[line], self._times[gate])
        if turn <= (latest := min(self._now + LONGEST_LINE, message.expires_at)):
            self._set(line, turn + kind.spacing + SLACK)
        # The last error says more than the wait does.
        detail = message.detail or f"It waits for its turn, at the rate that {kind.label} allows."
        reason = "retry" if message.reason == "retry" else "queued"
        return becomes("waiting", reason, detail, due_at=min(turn, latest))

    def shut(self, gate: str, until: datetime) -> None:
        self._set(gate, max(self._load(gate), until))

    def save(self) -> None:
        if self._changed:
            self._write([{"provider": name, "spent_until": self._times[name]} for name in sorted(self._changed)])

    def _would_push_in(self, gate: str, line: str, context: RuleContext) -> bool:
        """Whether a newcomer would take the turn of the first in line, which would then have to start again.

        A line whose first has not come by now may have been cancelled, and holds nobody up.
        """
        has_waited = context.message.reason in ("queued", "retry") and context.message.detail
        is_expected = self._now < min(self._times[line], self._times[gate] + 2 * SLACK)
        return is_expected and not has_waited

    def _load(self, gate: str) -> datetime:
        if not self._times:
            # One lock for all devices, since workers meet them in different orders.
            self._write([{"provider": _LOCK, "spent_until": self._now}])
        if gate not in self._times:
            names = [gate, *(f"{gate} {priority}" for priority in PRIORITIES.values())]
            query = select(RateAllowance.provider, RateAllowance.spent_until).where(RateAllowance.provider.in_(names))
            stored = dict(self._conn.execute(query).all())
            self._times |= dict.fromkeys(names, self._now)
            if stored.get(gate, self._now) >= self._now - UNUSED:
                self._times |= stored
            else:
                self._changed.update(stored)
        return self._times[gate]

    def _set(self, name: str, time: datetime) -> None:
        self._times[name] = time
        self._changed.add(name)

    def _write(self, values: list[Json]) -> None:
        new = upsert(self._conn, RateAllowance)
        later = {"spent_until": new.excluded.spent_until}
        self._conn.execute(new.on_conflict_do_update(index_elements=["provider"], set_=later), values)
