"""Mutes a thread through the link in its mail, and names the threads that a person has muted."""

from dataclasses import replace

from sqlalchemy import Connection, select

from pipeline.base.links import Link
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, RecipientChange, Topic
from pipeline.recipients.preferences import MUTE_LINK, RECIPIENT
from pipeline.recipients.profiles import Origin
from pipeline.runtime.service import Service
from pipeline.support.reading import subject_of
from pipeline.support.self_service import PreferenceEdit, apply_edit, by_link, find_link_holder
from templates_store.base.orm import among, row


def mute(conn: Connection, service: Service, link: Link) -> None:
    """The mail's subject is kept as the change's note, to name the thread once that mail is purged."""
    origin = replace(by_link(conn, link, Origin(RECIPIENT, MUTE_LINK)), note=_subject(conn, service, link))
    if holder := find_link_holder(conn, link.handle, lock=True):
        apply_edit(conn, holder.recipient.id, PreferenceEdit(patch={"muted": {link.topic: True}}), origin)


def thread_name(conn: Connection, service: Service, link: Link) -> str:
    name = conn.scalar(select(Topic.name).where(Topic.key == link.topic))
    return name or _subject(conn, service, link) or link.topic


def muted_threads(conn: Connection, recipient: Recipient) -> dict[str, str]:
    """By topic: its name, or else the subject of the mail that it was muted from, or else its key."""
    if not (topics := recipient.preferences.get("muted")):
        return {}
    by_links = select(RecipientChange.change, RecipientChange.note).filter_by(recipient_id=recipient.id, way=MUTE_LINK)
    subjects = {topic: note for change, note in conn.execute(by_links) for topic in change["new"].get("muted", ())}
    names = dict(conn.execute(select(Topic.key, Topic.name).where(among(Topic.key, "keys")), {"keys": topics}).all())
    named = {topic: names.get(topic) or subjects.get(topic) or topic for topic in topics}
    return dict(sorted(named.items(), key=lambda each: each[1].casefold()))


def _subject(conn: Connection, service: Service, link: Link) -> str:
    message = row(conn, select(Message).where(Message.id == link.message_id))
    return (message and subject_of(conn, service, message)) or ""
