"""The Topics screen. A topic's key may hold any character, so it travels in the query."""

from flask import flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection

from dashboard.admin.audience.segment_words import size_words
from dashboard.admin.record_list import RecordList
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.forms import Form, fields
from pipeline.base.words import count_of
from pipeline.models.recipients import Topic
from pipeline.recipients import topics
from pipeline.recipients.membership import sizes
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.orm import Json

manager = guards.staff(Permission.MANAGE_TOPICS)


class NameForm(Form):
    name = fields.Text("Name", "For staff only.", longest=topics.NAME_LIMIT)


class TopicForm(NameForm):
    key = fields.Text("Key", "What apps call it, such as newsletter. It cannot be changed.", required=True, longest=255)


class PeopleForm(Form):
    people = fields.LongText(
        "Ids or addresses", "One on each line, of people who are already recipients.", True, rows=7
    )


class MemberForm(Form):
    recipient = fields.Hidden(required=True)


class TopicsView(RecordList):
    title, slug = "Topics and segments", "topics"
    model, permission, list_template = Topic, Permission.MANAGE_TOPICS, "admin/topics.html"
    column_list = ("name", "key", "members", "created_at")
    column_labels = {"name": "Topic", "created_at": "Created"}
    column_searchable_list = ("name", "key")
    column_sortable_list = ("key", "created_at")
    column_default_sort = ("created_at", True)
    column_display_actions = False

    def add_details(self, conn: Connection, records: list[Topic]) -> None:
        counts = sizes(conn, records)
        for topic in records:
            vars(topic)["members"] = size_words(counts[topic.key])

    def page_values(self, conn: Connection, records: list[Topic]) -> Json:
        return {"form": TopicForm(url_for(".create"))}

    @expose("/", methods=["POST"])
    @manager
    def create(self) -> ResponseReturnValue:
        form = TopicForm.submitted()
        with service().db.write() as conn:
            topics.create_topic(conn, form.key.data, form.name.data, actor())
        return self.go(".show", key=form.key.data)

    @expose("/members")
    @manager
    def show(self) -> ResponseReturnValue:
        query = request.args
        with service().db.read() as conn:
            topic = topics.get_topic(conn, _key())
            if topic.condition is not None:
                return self.go("segments.edit", key=topic.key)
            members = topics.list_members(conn, topic.key, query.get("after", ""), query.get("q", ""))
            count = topics.count_members(conn, topic.key)
        with service().db.write() as conn:
            audit.record(conn, actor(), Action.TOPIC_VIEWED, topic.key)
        adding, renaming = (
            PeopleForm(url_for(".add", key=topic.key)),
            NameForm(url_for(".rename", key=topic.key), topic),
        )
        return self.render(
            "admin/topic.html", topic=topic, members=members, count=count, adding=adding, renaming=renaming
        )

    @expose("/members", methods=["POST"])
    @manager
    def add(self) -> ResponseReturnValue:
        words = [line.strip() for line in PeopleForm.submitted().people.data.splitlines()]
        with service().db.write() as conn:
            added = topics.add_known_people(conn, _key(), list(filter(None, words)), actor())
        flash(f"Added {count_of(added, 'new member')}.", "good")
        return self.go(".show", key=_key())

    @expose("/remove", methods=["POST"])
    @manager
    def remove(self) -> ResponseReturnValue:
        recipient_id = MemberForm.submitted().recipient.data
        with service().db.write() as conn:
            if topics.remove_member(conn, _key(), recipient_id):
                audit.record(conn, actor(), Action.TOPIC_MEMBER_REMOVED, recipient_id, topic=_key())
        flash(f"Recipient {recipient_id} is no longer a member.", "good")
        return self.go(".show", key=_key())

    @expose("/rename", methods=["POST"])
    @manager
    def rename(self) -> ResponseReturnValue:
        form = NameForm.submitted()
        with service().db.write() as conn:
            topics.rename_topic(conn, _key(), form.merged(topics.get_topic(conn, _key()))["name"] or "", actor())
        return self.go(".show", key=_key())

    @expose("/delete", methods=["POST"])
    @manager
    def delete(self) -> ResponseReturnValue:
        with service().db.write() as conn:
            topics.delete_topic(conn, _key(), actor())
        flash("It is deleted. Its members are still recipients.", "good")
        return self.go()


def _key() -> str:
    return request.args.get("key", "")
