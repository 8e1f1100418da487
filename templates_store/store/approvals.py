"""Editors' requests for an admin to publish."""

from collections import defaultdict
from typing import Literal

from sqlalchemy import Connection, delete, select, update

from templates_store.base import clock
from templates_store.base.errors import Conflict
from templates_store.base.models import PublishRequest, Template
from templates_store.base.orm import row, rows, upsert

Pending = Literal["draft", "refresh"]
"""The draft, or the live content with the layouts and phrases as they are now."""


def put_request(conn: Connection, template: Template, source: Pending, asker: str, note: str) -> None:
    asked = {"revision": template.revision, "asked_at": clock.now(), "asked_by": asker, "note": note}
    asked |= {"declined_by": None, "answer": None}
    new = upsert(conn, PublishRequest).values(template_key=template.key, source=source, **asked)
    conn.execute(new.on_conflict_do_update(index_elements=["template_key", "source"], set_=asked))


def find_request(conn: Connection, key: str, source: str) -> PublishRequest | None:
    return row(conn, select(PublishRequest).filter_by(template_key=key, source=source))


def list_requests(conn: Connection) -> list[PublishRequest]:
    """The unanswered requests, oldest first."""
    unanswered = select(PublishRequest).join(Template).where(PublishRequest.declined_by.is_(None))
    return rows(conn, unanswered.where(Template.archived_at.is_(None)).order_by(PublishRequest.asked_at))


def requests_by_template(conn: Connection) -> defaultdict[str, list[PublishRequest]]:
    """Every request that waits or was declined. Publishing removes it."""
    found = defaultdict[str, list[PublishRequest]](list)
    for request in rows(conn, select(PublishRequest).order_by(PublishRequest.source)):
        found[request.template_key].append(request)
    return found


def decline_request(conn: Connection, key: str, source: str, admin: str, answer: str) -> None:
    unanswered = update(PublishRequest).filter_by(template_key=key, source=source, declined_by=None)
    if not conn.execute(unanswered.values(declined_by=admin, answer=answer)).rowcount:
        raise Conflict("This request has been answered already.")


def close_request(conn: Connection, key: str, source: Pending) -> PublishRequest | None:
    request = find_request(conn, key, source)
    if request:
        conn.execute(delete(PublishRequest).filter_by(template_key=key, source=source))
    return request
