"""Who is in a topic, whether it is a list of members or a segment."""

from collections.abc import Collection

from sqlalchemy import CompoundSelect, Connection, bindparam, null, select, union_all

from pipeline.base import clock
from pipeline.models.recipients import Topic, TopicMember
from pipeline.recipients.profiles import find_recipients
from pipeline.recipients.segments import IS_SEGMENT, Count, Members, estimate, fitting_after
from pipeline.recipients.topics import find_topic, member_counts
from templates_store.base.orm import among
from templates_store.conditions.matching import Matcher

_LISTED = (
    select(TopicMember.recipient_id)
    .where(TopicMember.topic_key == bindparam("topic_key"), TopicMember.recipient_id > bindparam("after"))
    .order_by(TopicMember.recipient_id)
    .limit(bindparam("most"))
)
# A segment answers with one NULL, so that a list needs no second statement to tell that it is none.
_LISTED_OR_NULL: CompoundSelect[str | None] = union_all(
    select(_LISTED.subquery()), select(null()).where(Topic.key == bindparam("topic_key"), IS_SEGMENT)
)
_LISTED_AMONG = select(TopicMember.recipient_id).where(
    TopicMember.topic_key == bindparam("topic_key"), among(TopicMember.recipient_id, "ids")
)


def members_after(conn: Connection, topic_key: str, after: str, most: int) -> Members:
    found = conn.scalars(_LISTED_OR_NULL, {"topic_key": topic_key, "after": after, "most": most}).all()
    if None in found and (topic := find_topic(conn, topic_key)) and topic.condition is not None:
        return fitting_after(conn, topic.condition, after, most)
    ids = sorted(filter(None, found))
    return Members(ids, ids[-1] if len(ids) == most else None)


def members_among(conn: Connection, topic_key: str, recipient_ids: Collection[str]) -> set[str]:
    topic = find_topic(conn, topic_key) if recipient_ids else None
    if topic is None:
        return set()
    if topic.condition is None:
        return set(conn.scalars(_LISTED_AMONG, {"topic_key": topic_key, "ids": recipient_ids}))
    matcher, people = Matcher(topic.condition, clock.now()), find_recipients(conn, recipient_ids)
    return {each.id for each in people.values() if matcher.holds({"recipient": vars(each)})}


def sizes(conn: Connection, topics: Collection[Topic]) -> dict[str, Count]:
    """By key. A segment's is an estimate if there are many recipients."""
    listed = member_counts(conn, [each.key for each in topics])
    conditions = {each.key: each.condition for each in topics if each.condition is not None}
    estimates = dict(zip(conditions, estimate(conn, list(conditions.values())), strict=True))
    return {each.key: Count(listed.get(each.key, 0)) for each in topics} | estimates
