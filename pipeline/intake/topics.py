"""Topics: named sets of recipients. One comes into being with its first member."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from sqlalchemy import Connection, delete, func, select

from pipeline import clock
from pipeline.intake.recipients import IdText, Origin, Person, RecipientId, save_people
from pipeline.models.recipients import Topic, TopicMember
from templates_store.orm import upsert

AUDIENCE_LIMIT = 10_000
TopicKey = RecipientId


def _as_object(value: Any) -> Any:
    return value if isinstance(value, dict | Person) else {"id": value}


People = Annotated[
    list[Annotated[Person, BeforeValidator(_as_object, json_schema_input_type=Person | IdText | int)]],
    Field(max_length=AUDIENCE_LIMIT),
]


def add_members(conn: Connection, topic_key: str, people: Sequence[Person], origin: Origin) -> None:
    save_people(conn, people, origin)
    join_topic(conn, topic_key, (person.id for person in people))


def join_topic(conn: Connection, topic_key: str, recipient_ids: Iterable[str]) -> None:
    conn.execute(upsert(conn, Topic).values(key=topic_key, created_at=clock.now()).on_conflict_do_nothing())
    if members := [{"topic_key": topic_key, "recipient_id": each} for each in sorted(set(recipient_ids))]:
        conn.execute(upsert(conn, TopicMember).on_conflict_do_nothing(), members)


def remove_member(conn: Connection, topic_key: str, recipient_id: str) -> None:
    conn.execute(
        delete(TopicMember).where(TopicMember.topic_key == topic_key, TopicMember.recipient_id == recipient_id)
    )


def count_members(conn: Connection, topic_key: str) -> int:
    return conn.scalar(select(func.count()).where(TopicMember.topic_key == topic_key)) or 0
