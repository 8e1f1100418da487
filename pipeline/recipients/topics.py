"""Topics: named sets of recipients. Adding the first member creates the topic.

A topic with a condition is a segment, to which nobody can be added. `membership.py` reads both kinds.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from sqlalchemy import Connection, delete, func, select, update

from pipeline.base import clock
from pipeline.base.addresses import parse_address, search_key
from pipeline.base.db import batches
from pipeline.base.inserting import insert_missing
from pipeline.base.paging import Page
from pipeline.base.search_text import read_search
from pipeline.models.events import Event
from pipeline.models.recipients import Recipient, Topic, TopicMember
from pipeline.recipients.aliases import resolve_alias, resolve_aliases
from pipeline.recipients.profiles import IdText, Origin, Person, RecipientId, checked_id, find_recipients, save_people
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict, Invalid, NotFound
from templates_store.base.few_errors import stopping_early
from templates_store.base.orm import Json, row, rows, upsert
from templates_store.conditions.sentences import describe

AUDIENCE_LIMIT = 10_000
NAME_LIMIT = 200
MEMBERS_SHOWN = 50
TopicKey = RecipientId


def as_object(value: Any) -> Any:
    return value if isinstance(value, dict | Person) else {"id": value}


People = Annotated[
    list[Annotated[Person, BeforeValidator(as_object, json_schema_input_type=Person | IdText | int)]],
    Field(max_length=AUDIENCE_LIMIT),
    stopping_early(AUDIENCE_LIMIT),
]


def add_members(conn: Connection, topic_key: str, people: Sequence[Person], origin: Origin) -> None:
    save_people(conn, people, origin)
    join_topic(conn, topic_key, (person.id for person in people))


def join_topic(conn: Connection, topic_key: str, recipient_ids: Iterable[str]) -> None:
    conn.execute(upsert(conn, Topic).values(key=topic_key, created_at=clock.now()).on_conflict_do_nothing())
    refuse_segment(conn, topic_key)
    given = set(recipient_ids)
    aliases = resolve_aliases(conn, given)
    ids = sorted({aliases.get(each, each) for each in given})
    members = [{"topic_key": topic_key, "recipient_id": each} for each in ids]
    insert_missing(conn, TopicMember, members, TopicMember.recipient_id)


def remove_member(conn: Connection, topic_key: str, recipient_id: str) -> bool:
    """Returns whether they were a member."""
    this = delete(TopicMember).filter_by(topic_key=topic_key, recipient_id=resolve_alias(conn, recipient_id))
    refuse_segment(conn, topic_key)
    return conn.execute(this).rowcount > 0


def refuse_segment(conn: Connection, topic_key: str) -> None:
    """In a transaction, it also keeps the topic from becoming a segment meanwhile."""
    this = select(Topic.condition).where(Topic.key == topic_key).with_for_update(read=True, key_share=True)
    if conn.scalar(this) is not None:
        raise Conflict(
            f"“{topic_key}” is a segment. Whoever fits its condition is a member, so nobody can be added or removed."
        )


def count_members(conn: Connection, topic_key: str) -> int:
    return conn.scalar(select(func.count()).where(TopicMember.topic_key == topic_key)) or 0


def find_topic(conn: Connection, key: str) -> Topic | None:
    return row(conn, select(Topic).where(Topic.key == key))


def get_topic(conn: Connection, key: str, *, lock: bool = False) -> Topic:
    this = select(Topic).where(Topic.key == key)
    if topic := row(conn, this.with_for_update() if lock else this):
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


def create_topic(conn: Connection, key: str, name: str, actor: str, condition: list[Json] | None = None) -> None:
    new = upsert(conn, Topic).values(key=checked_id("key", key), name=_checked_name(name), created_at=clock.now())
    if conn.scalar(new.values(condition=condition).on_conflict_do_nothing().returning(Topic.key)) is None:
        raise Invalid.field("key", f"there already is a topic with the key “{key}”")
    audit.record(conn, actor, Action.TOPIC_CREATED, key)
    if condition is not None:
        _audit_condition(conn, key, condition, actor)


def put_topic(conn: Connection, key: str, changes: Json, actor: str) -> None:
    """Creates the topic if need be, and sets the `name` and `where` that are among the changes."""
    new = upsert(conn, Topic).values(key=checked_id("key", key), created_at=clock.now())
    named = new.values(name=_checked_name(changes.get("name") or ""))
    if conn.scalar(named.on_conflict_do_nothing().returning(Topic.key)):
        audit.record(conn, actor, Action.TOPIC_CREATED, key)
    if "where" in changes:
        _set_condition(conn, get_topic(conn, key, lock=True), changes["where"], actor)
    if "name" in changes:
        rename_topic(conn, key, changes["name"] or "", actor)


def _set_condition(conn: Connection, topic: Topic, condition: list[Json] | None, actor: str) -> None:
    # As text, since Python takes `true` and 1 to be equal.
    if repr(condition) == repr(topic.condition):
        return
    if conn.scalar(select(TopicMember.recipient_id).filter_by(topic_key=topic.key).limit(1)) is not None:
        raise Conflict(f"The topic “{topic.key}” has members, whom a condition would replace. Use another key.")
    conn.execute(update(Topic).where(Topic.key == topic.key).values(condition=condition))
    _audit_condition(conn, topic.key, condition, actor)


def _audit_condition(conn: Connection, key: str, condition: list[Json] | None, actor: str) -> None:
    members = "those who are added" if condition is None else who_fits(condition)
    audit.record(conn, actor, Action.SEGMENT_DEFINED, key, members=members)


def who_fits(condition: list[Json]) -> str:
    return f"everybody whose {describe(condition)}" if condition else "everybody"


def pending_events(conn: Connection, key: str) -> int:
    """How many events and broadcasts are yet to read the topic's members, to reach them or to leave them out."""
    pending = (Event.fanned_out_at.is_(None), Event.topic_key.is_not(None), Event.cancelled_at.is_(None))
    reads_it = (Event.topic_key == key) | (Event.except_topic_key == key)
    return conn.scalar(select(func.count()).where(*pending, reads_it)) or 0


def rename_topic(conn: Connection, key: str, name: str, actor: str) -> None:
    if get_topic(conn, key).name == _checked_name(name):
        return
    conn.execute(update(Topic).where(Topic.key == key).values(name=_checked_name(name)))
    audit.record(conn, actor, Action.TOPIC_RENAMED, key, name=name)


def delete_topic(conn: Connection, key: str, actor: str) -> None:
    """Deletes a topic. Its members remain recipients."""
    topic = get_topic(conn, key, lock=True)
    if pending_events(conn, key):
        raise Conflict(
            "A broadcast or an event is still to be sent to this topic, or leaves it out. Cancel it or wait for it."
        )
    members = count_members(conn, key) if topic.condition is None else who_fits(topic.condition)
    audit.record(conn, actor, Action.TOPIC_DELETED, key, members=members)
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
