"""A segment's screen: its condition in the builder, beside a count of those who fit. Topics lists it."""

import json
from typing import Any

from flask import flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from pydantic import BaseModel
from sqlalchemy import Connection, select

from dashboard.admin.audience.topics import NameForm, manager
from dashboard.admin.content import keys
from dashboard.admin.content.editing.calls import json_body
from dashboard.admin.screen import Screen
from dashboard.web.context import actor, service
from dashboard.web.forms import fields
from pipeline.models.recipients import Recipient, Topic
from pipeline.recipients import segments, topics
from pipeline.recipients.known_fields import refuse_misspelt
from pipeline.recipients.profiles import IdText, find_recipients
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict, Invalid, NotFound
from templates_store.base.orm import Json
from templates_store.conditions.schema import RecipientCondition, parse_condition

READ_IN_ONE_CALL = 50_000


class ConditionField(fields.Field):
    """Holds the builder's condition as JSON."""

    control = "hidden"

    def read(self, text: str) -> list[Json]:
        try:
            return parse_condition(json.loads(text), "where", with_data=False)
        except (ValueError, RecursionError):
            raise ValueError("The condition did not arrive whole. Try again.") from None
        except Invalid as refusal:
            raise ValueError(refusal.detail["where"][0]) from None

    def write(self, value: Any) -> str:
        return json.dumps(value or [])

    def describe(self, value: Any) -> str:
        return topics.who_fits(value or [])


class SegmentForm(NameForm):
    name = fields.Text("Name", "For staff only.", required=True, longest=topics.NAME_LIMIT)
    where = ConditionField()

    def validate_where(self, field: ConditionField) -> None:
        with service().db.read() as conn:
            refuse_misspelt(conn, field.data)


class NewSegmentForm(SegmentForm):
    key = fields.Text("Key", "What apps call it. Leave it empty to make one from the name.", longest=255)


class Counting(BaseModel):
    where: RecipientCondition
    after: IdText | None = None
    """The `next` of the step before, in an exact count."""
    wants_people: bool = True


class SegmentsView(Screen):
    title, slug = "Segments", "segments"

    @expose("/")
    @manager
    def new(self) -> str:
        return self.render("admin/segment.html", segment=None, form=NewSegmentForm(url_for(".create")))

    @expose("/", methods=["POST"])
    @manager
    def create(self) -> ResponseReturnValue:
        form = NewSegmentForm.submitted()
        key = form.key.data or keys.key_for(form.name.data)
        with service().db.write() as conn:
            topics.create_topic(conn, key, form.name.data, actor(), form.where.data or [])
        flash("The segment is saved.", "good")
        return self.go(".edit", key=key)

    @expose("/edit")
    @manager
    def edit(self) -> str:
        with service().db.read() as conn:
            segment = _segment(conn)
            pending = topics.pending_events(conn, segment.key)
        form = SegmentForm(url_for(".save", key=segment.key), _values(segment))
        return self.render("admin/segment.html", segment=segment, form=form, pending=pending)

    @expose("/edit", methods=["POST"])
    @manager
    def save(self) -> ResponseReturnValue:
        form = SegmentForm.submitted()
        with service().db.write() as conn:
            segment = _segment(conn, lock=True)
            changes = form.merged(_values(segment))
            topics.put_topic(conn, segment.key, changes | {"where": changes["where"] or []}, actor())
        flash("The segment is saved.", "good")
        return self.go(".edit", key=segment.key)

    @expose("/estimate", methods=["POST"])
    @manager
    def estimate(self) -> Json:
        asked = json_body(Counting)
        with service().db.read() as conn:
            (count,) = segments.estimate(conn, [asked.where])
        return _answer(asked, count) | {"is_exact": count.is_exact}

    @expose("/count", methods=["POST"])
    @manager
    def count(self) -> Json:
        """One step of the exact count. The page asks for the next, so nothing runs on once it has lost interest."""
        asked = json_body(Counting)
        with service().db.read() as conn:
            # The place travels as a handle, since an id may be an address that nobody asked to see.
            after = conn.scalar(select(Recipient.id).filter_by(handle=asked.after)) if asked.after else ""
            if after is None:
                raise Conflict("The recipients changed during the count.")
            count, last = segments.count_after(conn, asked.where, after, READ_IN_ONE_CALL)
            following = last and (conn.scalar(select(Recipient.handle).filter_by(id=last)) or "gone")
        return _answer(asked, count) | {"next": following}


def _segment(conn: Connection, *, lock: bool = False) -> Topic:
    topic = topics.get_topic(conn, request.args.get("key", ""), lock=lock)
    if topic.condition is None:
        raise NotFound(f"“{topic.key}” is a list of members, and not a segment.")
    return topic


def _values(segment: Topic) -> Json:
    return {"name": segment.name or segment.key, "where": segment.condition}


def _answer(asked: Counting, count: segments.Count) -> Json:
    unreadable = [each._asdict() | {"count": number} for each, number in count.unreadable.items()]
    people = _sample(asked.where, count.examples) if asked.wants_people and count.examples else []
    return {"fitting": count.fitting, "read": count.read, "unreadable": unreadable, "people": people}


def _sample(condition: list[Json], ids: list[str]) -> list[Json]:
    """Names and addresses alone: editors may see nothing else of a person."""
    with service().db.write() as conn:
        people = find_recipients(conn, ids).values()
        audit.record(conn, actor(), Action.SEGMENT_SAMPLED, people=len(people), members=topics.who_fits(condition))
    return [{"name": each.name, "address": each.email or each.phone} for each in people]
