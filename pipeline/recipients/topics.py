"""Topics: named sets of recipients. Adding the first member creates the topic."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from sqlalchemy import Connection, delete, func, select, update

from pipeline.base import clock
from pipeline.base.addresses import parse_address, search_key
from pipeline.base.db import batches
from pipeline.base.paging import Page
from pipeline.base.search_text import read_search
from pipeline.models.events import Event
from pipeline.models.recipients import Recipient, Topic, TopicMember
from pipeline.recipients.aliases import resolve_alias, resolve_aliases
from pipeline.recipients.profiles import IdText, Origin, Person, RecipientId, checked_id, find_recipients, save_people
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict, Invalid, NotFound
from templates_store.base.orm import row, rows, upsert

AUDIENCE_LIMIT = 10_000
NAME_LIMIT = 200
MEMBERS_SHOWN = 50
TopicKey = RecipientId


def as_object(value: Any) -> Any:
    return value if isinstance(value, dict | Person) else {"id": value}


People = Annotated[
    list[Annotated[Person, BeforeValidator(as_object, json_schema_input_type=Person | IdText | int)]],
    Field(max_length=AUDIENCE_LIMIT),
]


def add_members(conn: Connection, topic_key: str, people: Sequence[Person], origin: Origin) -> None:
    save_people(conn, people, origin)
    join_topic(conn, topic_key, (person.id for person in people))


def join_topic(conn: Connection, topic_key: str, recipient_ids: Iterable[str]) -> None:
    conn.execute(upsert(conn, Topic).values(key=topic_key, created_at=clock.now()).on_conflict_do_nothing())
    given = set(recipient_ids)
    aliases = resolve_aliases(conn, given)
    ids = sorted({aliases.get(each, each) for each in given})
    if members := [{"topic_key": topic_key, "recipient_id": each} for each in ids]:
        conn.execute(upsert(conn, TopicMember).on_conflict_do_nothing(), members)


def remove_member(conn: Connection, topic_key: str, recipient_id: str) -> bool:
    """Returns whether they were a member."""
    this = delete(TopicMember).filter_by(topic_key=topic_key, recipient_id=resolve_alias(conn, recipient_id))
    return conn.execute(this).rowcount > 0


def count_members(conn: Connection, topic_key: str) -> int:
    return conn.scalar(select(func.count()).where(TopicMember.topic_key == topic_key)) or 0


def find_topic(conn: Connection, key: str) -> Topic | None:
    return row(conn, select(Topic).where(Topic.key == key))


def get_topic(conn: Connection, key: str) -> Topic:
    if topic := find_topic(conn, key):
        return topic
    raise NotFound(f"There is no topic {key!r}.")


def key_for(conn: Connection, typed: str) -> str:
    """The key of the topic that somebody means by its key or name, in any case. If there is none, `typed` itself."""
    if not typed or find_topic(conn, typed):
        return typed
    similar = conn.execute(select(Topic.key, Topic.name).where(read_search(typed).within(Topic.key, Topic.name)))
    keys = [key for key, name in similar if search_key(typed) in (search_key(key), search_key(name or ""))]
    if len(keys) > 1:
        raise Invalid.field("topic", f"several topics are called that. Write one of their keys: {', '.join(keys[:5])}")
    return keys[0] if keys else typed


def named_topics(conn: Connection, limit: int = 200) -> list[Topic]:
    """Topics for a picker. An app may keep a topic for every post, so those that staff have named come first."""
    return rows(conn, select(Topic).order_by(Topic.name.is_(None), Topic.created_at.desc()).limit(limit))


def topic_names(conn: Connection, keys: Iterable[str]) -> dict[str, str]:
    """A topic without a name, or a deleted one, goes by its key."""
    names = {key: key for key in keys}
    return names | {each.key: each.name for each in rows(conn, select(Topic).where(Topic.key.in_(names))) if each.name}


def member_counts(conn: Connection, topic_keys: Iterable[str]) -> dict[str, int]:
    these = select(TopicMember.topic_key, func.count()).where(TopicMember.topic_key.in_(topic_keys))
    return dict(conn.execute(these.group_by(TopicMember.topic_key)).all())


def list_members(conn: Connection, topic_key: str, after: str = "", containing: str = "") -> Page[Recipient]:
    """Lists members by id. Pass the page's `next` as `after` to get the following page."""
    query = select(Recipient).join(TopicMember).filter_by(topic_key=topic_key).where(TopicMember.recipient_id > after)
    if sought := read_search(containing):
        query = query.where(
            Recipient.id.in_(sought.readings)
            | Recipient.email_key.in_(sought.addresses)
            | Recipient.phone_key.in_(sought.address_keys)
            | Recipient.email_key.contains(sought.text.lower(), autoescape=True)
            | Recipient.name_key.contains(search_key(sought.text), autoescape=True)
        )
    found = rows(conn, query.order_by(TopicMember.recipient_id).limit(MEMBERS_SHOWN + 1))
    return Page(found[:MEMBERS_SHOWN], found[-2].id if len(found) > MEMBERS_SHOWN else None)


def create_topic(conn: Connection, key: str, name: str, actor: str) -> None:
    new = upsert(conn, Topic).values(key=checked_id("key", key), name=_checked_name(name), created_at=clock.now())
    if conn.scalar(new.on_conflict_do_nothing().returning(Topic.key)) is None:
        raise Invalid.field("key", f"there already is a topic with the key “{key}”")
    audit.record(conn, actor, Action.TOPIC_CREATED, key)


def rename_topic(conn: Connection, key: str, name: str, actor: str) -> None:
    if get_topic(conn, key).name == _checked_name(name):
        return
    conn.execute(update(Topic).where(Topic.key == key).values(name=_checked_name(name)))
    audit.record(conn, actor, Action.TOPIC_RENAMED, key, name=name)


def delete_topic(conn: Connection, key: str, actor: str) -> None:
    """Deletes a topic. Its members remain recipients."""
    pending = select(Event.id).where(Event.fanned_out_at.is_(None), Event.topic_key == get_topic(conn, key).key)
    if conn.scalar(pending.where(Event.cancelled_at.is_(None)).limit(1)):
        raise Conflict("A broadcast or an event is still to be sent to this topic. Cancel it or wait for it first.")
    audit.record(conn, actor, Action.TOPIC_DELETED, key, members=count_members(conn, key))
    conn.execute(delete(Topic).where(Topic.key == key))


def add_known_people(conn: Connection, topic_key: str, words: Sequence[str], actor: str) -> int:
    """Adds the recipients with these ids or addresses, all or none. Returns how many were not yet members."""
    if not 0 < len(words) <= AUDIENCE_LIMIT:
        raise Invalid.field("people", f"give 1 to {AUDIENCE_LIMIT:,} at a time")
    ids = {*find_recipients(conn, words), *resolve_aliases(conn, words)}
    keys = {word: parse_address(word).key for word in words if word not in ids}
    known = set()
    for batch in batches(filter(None, keys.values())):
        for column in (Recipient.email_key, Recipient.phone_key):
            for recipient_id, key in conn.execute(select(Recipient.id, column).where(column.in_(batch))):
                ids.add(recipient_id)
                known.add(key)
    if unknown := [word[:80] for word, key in keys.items() if key not in known]:
        listed = ", ".join(unknown[:5]) + (f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else "")
        problem = f"nobody was added, because no recipient has the id or address {listed}. Import new people"
        raise Invalid.field("people", problem)
    before = count_members(conn, get_topic(conn, topic_key).key)
    join_topic(conn, topic_key, ids)
    added = count_members(conn, topic_key) - before
    audit.record(conn, actor, Action.TOPIC_MEMBERS_ADDED, topic_key, members=added)
    return added


def _checked_name(name: str) -> str | None:
    if len(name) > NAME_LIMIT:
        raise Invalid.field("name", f"use at most {NAME_LIMIT} characters")
    return name.strip() or None
