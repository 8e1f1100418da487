"""Who has a template open in the editor."""

from datetime import timedelta

from sqlalchemy import Connection, delete, select

from templates_store.base import clock
from templates_store.base.orm import upsert
from templates_store.store.models import OpenEditor

# A browser lets a tab in the background report only once a minute.
SILENCE = timedelta(seconds=90)


def report_open(conn: Connection, key: str, email: str, tab: str) -> list[str]:
    """Notes that this tab is open, and returns the owners of the others."""
    now, of_template = clock.now(), OpenEditor.template_key == key
    new = upsert(conn, OpenEditor).values(template_key=key, email=email, tab=tab, seen_at=now)
    conn.execute(new.on_conflict_do_update(index_elements=["template_key", "email", "tab"], set_={"seen_at": now}))
    conn.execute(delete(OpenEditor).where(of_template, OpenEditor.seen_at < now - SILENCE))
    return sorted(set(conn.scalars(select(OpenEditor.email).where(of_template, OpenEditor.tab != tab))))


def report_closed(conn: Connection, key: str, email: str, tab: str) -> None:
    conn.execute(delete(OpenEditor).filter_by(template_key=key, email=email, tab=tab))
