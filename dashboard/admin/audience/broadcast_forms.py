"""The forms of a broadcast. Its content's fields follow from the template's sample."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Self

from dashboard.admin.audience.data_form import Part, data_from, form_fields, parts_of
from dashboard.admin.audience.segment_words import size_words
from dashboard.admin.brand_names import brand_names
from dashboard.staff.roles import Permission
from dashboard.web.context import member, service
from dashboard.web.forms import Form, fields
from dashboard.web.wording import Words
from pipeline.broadcasts import sending
from pipeline.recipients.membership import sizes
from pipeline.recipients.topics import NAME_LIMIT, find_topic, named_topics
from templates_store.base.errors import Invalid
from templates_store.base.models import DEFAULT_BRAND
from templates_store.base.orm import Json

TOPIC_FIELDS = ("topic", "except_topic")
WHEN = {
    "now": "Now",
    "later": "At a set time",
    "local": Words("At a set time on each person’s own clock", "The time zone below is for those who have none."),
}
WAITS = {"1h": "an hour", "4h": "four hours", "12h": "twelve hours", "1d": "a day", "3d": "three days"}


class ContentForm(Form):
    parts: Part

    @classmethod
    def of_sample(cls, sample: Json, values: Mapping[str, Any]) -> type[Self]:
        """`values` are those typed or stored. They say how many items each list has."""
        parts = parts_of(sample, values, values.get("more", ""))
        return cls.with_fields(form_fields(parts, values) | {"parts": parts})


class ScheduleForm(Form):
    aliases = {"time zone": "timezone"}
    when = fields.Radios("Send it", WHEN, default="now")
    time = fields.Text("Date and time", type="datetime-local")
    timezone = fields.Text("Time zone", required=True, list="zones")

    def zone(self) -> str:
        return sending.checked_timezone(self.timezone.data)

    def send_at(self) -> datetime | None:
        return sending.moment_in(self.time.data, self.zone()) if self.when.data in ("later", "local") else None

    def is_local(self) -> bool:
        return bool(self.when.data == "local")


def _topics(form: "OrderForm") -> dict[str, str]:
    with service().db.read() as conn:
        chosen = (find_topic(conn, form.context.get(name, "")) for name in TOPIC_FIELDS)
        topics = {each.key: each for each in (*filter(None, chosen), *named_topics(conn))}
        counts = sizes(conn, topics.values())
    return {key: f"{each.name or key} ({size_words(counts[key], 'member')})" for key, each in topics.items()}


def _brands(form: "OrderForm") -> dict[str, str]:
    document, names = form.context["document"], brand_names()
    with service().db.read() as conn:
        offered = sending.offered_brands(conn, document, as_admin=member().may(Permission.ADMINISTER))
    own = document.brand or DEFAULT_BRAND
    return {"": f"{names.get(own, own)} (the template’s)"} | {key: names[key] for key in names if key in offered}


class OrderForm(ContentForm, ScheduleForm):
    """Its context has the template's `document`, and the chosen topics, which may not be among those offered."""

    name = fields.Text("Name of the broadcast", "For staff only.", required=True, longest=NAME_LIMIT)
    topic = fields.Select("Topic or segment", _topics, blank="Choose one", required=True)
    except_topic = fields.Select("Leave out", lambda form: form.topic.options, blank="Nobody")
    brand = fields.Select("Brand", _brands)
    wait = fields.Select(
        "Send the better version to the rest",
        {wait: f"After {words}" for wait, words in WAITS.items()},
        blank="No, send to everybody at once",
    )

    def order(self, template: str) -> sending.BroadcastRequest:
        if self.time.data and self.when.data not in ("later", "local"):
            problem = "you gave a time but chose to send it now. Choose “At a set time”, or clear the time"
            raise Invalid.field("time", problem)
        data = data_from(self.parts, self.data)
        return sending.BroadcastRequest(
            self.name.data,
            template,
            self.topic.data,
            data,
            self.zone(),
            self.send_at(),
            self.brand.data,
            self.except_topic.data,
            self.is_local(),
            self.wait.data or None,
        )
