"""The routes for a topic itself, which may be a segment."""

from apiflask import APIBlueprint
from pydantic import BaseModel, Field

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import actor, service
from pipeline.recipients import topics
from pipeline.recipients.known_fields import refuse_misspelt
from pipeline.recipients.membership import sizes
from pipeline.recipients.segments import count_exactly
from templates_store.conditions.schema import RecipientCondition

api = APIBlueprint("topics_api", __name__, tag="Recipients")


class TopicIn(Input):
    """Fields left out are kept; null clears one."""

    name: str | None = Field(None, max_length=topics.NAME_LIMIT)
    where: RecipientCondition | None = Field(None, description="Makes it a segment. An empty list is everybody.")


class CountQuery(BaseModel):
    estimate: bool = Field(False, description="Count a segment from a sample, instead of reading every recipient.")


class TopicOut(Output):
    key: str
    name: str | None
    where: RecipientCondition | None
    count: int = Field(description="Its members now.")
    exact: bool = Field(description="False if `count` is an estimate.")


@api.put("/topics/<path:key>")
@scope(api, "manage")
@api.input(TopicIn, arg_name="topic")
@api.input(CountQuery, location="query", arg_name="query")
@api.output(TopicOut)
def write_topic(key: str, topic: TopicIn, query: CountQuery) -> TopicOut:
    """Create or update a topic or a segment

    A segment's members are whoever fits `where` when an event is fanned out. A topic with members cannot become one.
    """
    with service().db.read() as conn:
        refuse_misspelt(conn, topic.where or [])
    with service().db.write() as conn:
        topics.put_topic(conn, key, topic.model_dump(exclude_unset=True), actor())
    return _counted(key, query)


@api.get("/topics/<path:key>")
@scope(api, "read")
@api.input(CountQuery, location="query", arg_name="query")
@api.output(TopicOut)
def read_topic(key: str, query: CountQuery) -> TopicOut:
    """Read a topic or a segment, and count its members"""
    return _counted(key, query)


def _counted(key: str, query: CountQuery) -> TopicOut:
    with service().db.read() as conn:
        topic = topics.get_topic(conn, key)
        if topic.condition is None or query.estimate:
            size = sizes(conn, [topic])[key]
            count, exact = size.fitting, size.is_exact
        else:
            count, exact = count_exactly(conn, topic.condition), True
    return TopicOut(key=key, name=topic.name, where=topic.condition, count=count, exact=exact)
