"""The unread counts that pushes put on an app's icon."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

from sqlalchemy import Connection, select

from pipeline.models.inbox import Inbox
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from pipeline.rules.context import RuleContext
from templates_store.base.orm import Json, among

WAIT_FOR_THE_INBOX = timedelta(seconds=0.25)
_UNREAD = select(Inbox.recipient_id, Inbox.unread).where(among(Inbox.recipient_id, "recipients"))
# The status is compared afterwards, so that the index of the queue, which fits a whole backlog, is not chosen.
_IN_APP = select(Message.event_id, Message.recipient_id, Message.status, Message.held, Message.due_at).where(
    among(Message.event_id, "events"), among(Message.recipient_id, "recipients"), Message.channel == "inapp"
)


class Badges:
    """Serves one claim. It makes no query unless one of the messages shows a badge."""

    def __init__(self, conn: Connection, messages: Sequence[Message], now: datetime) -> None:
        self._conn, self._messages, self._now = conn, messages, now

    def wait(self, context: RuleContext) -> Json | None:
        """The values that put a push off while its own event's inbox item is about to be added."""
        message = context.message
        if (
            _shows_badge(context)
            and not context.is_critical
            and (message.event_id, message.recipient_id) in self._coming
        ):
            return becomes("waiting", "queued", message.detail, due_at=self._now + WAIT_FOR_THE_INBOX)
        return None

    def count(self, context: RuleContext) -> int | None:
        return self._unread.get(context.message.recipient_id or "", 0) if _shows_badge(context) else None

    @cached_property
    def _coming(self) -> set[tuple[str | None, str | None]]:
        wanted = {"events": {each.event_id for each in self._messages if each.event_id}, "recipients": self._recipients}
        return {
            (each.event_id, each.recipient_id)
            for each in self._conn.execute(_IN_APP, wanted)
            if each.status == "waiting" and not each.held and each.due_at <= self._now
        }

    @cached_property
    def _unread(self) -> dict[str, int]:
        return dict(self._conn.execute(_UNREAD, {"recipients": self._recipients}).all())

    @property
    def _recipients(self) -> set[str]:
        return {each.recipient_id for each in self._messages if each.recipient_id}


def _shows_badge(context: RuleContext) -> bool:
    if not (context.device and context.recipient):
        return False
    return context.live.renderer.shows_badge(context.message.channel, context.recipient.locale)
