"""The Broadcasts screen: sending a template to a topic, and following its progress."""

import hashlib
from collections.abc import Mapping
from typing import Any

from flask import Response, flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.audience.broadcast_forms import TOPIC_FIELDS, WAITS, ContentForm, OrderForm, ScheduleForm
from dashboard.admin.audience.data_form import data_from, parts_of, values_of
from dashboard.admin.content.reviewing.findings import findings
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.formats import reader_zone
from dashboard.web.forms import Form
from dashboard.web.forms.form import ENTERED
from dashboard.web.headers import sandboxed
from pipeline.authoring.experiments.watching import decides_at
from pipeline.authoring.timelines.notes import timeline_warnings
from pipeline.base import clock
from pipeline.base.words import count_of
from pipeline.broadcasts import audience, first_part, sending
from pipeline.broadcasts.report import get_entry, list_broadcasts, report_of, same_lately
from pipeline.intake.events import FAN_OUT, IdempotencyKey
from pipeline.messages import pauses
from pipeline.messages.lookup import masked_data
from pipeline.messages.timelines import follow_ups_of
from pipeline.recipients.topics import find_topic, get_topic, named_topics, topic_names
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.tasks import get_task
from pipeline.tracking.series import base_of, confirming_providers, is_unmeasured
from templates_store.base.orm import Json
from templates_store.rendering.renderer import Rendered, sample_variables
from templates_store.store.drafts import template_names
from templates_store.store.versions import LiveTemplate

STAGES = {
    "scheduled": ("Scheduled", "info"),
    "sending": ("Sending", "wait"),
    "paused": ("Paused", "warn"),
    "cancelled": ("Cancelled", "quiet"),
    "finished": ("Finished", "good"),
}
broadcaster = guards.staff(Permission.BROADCAST)


class BroadcastsView(Screen):
    title, slug = "Broadcasts", "broadcasts"

    def render(self, page: str, /, **values: Any) -> str:
        return super().render(page, stages=STAGES, zones=clock.zone_names().values(), zone_of=clock.zone, **values)

    @expose("/")
    @guards.staff(Permission.SEE_CHARTS)
    def index(self) -> str:
        with service().db.read() as conn:
            page, names = list_broadcasts(conn, request.args.get("cursor")), template_names(conn)
            topics = topic_names(conn, (each.event.topic_key or "" for each in page.items))
        return self.render("admin/broadcasts.html", page=page, names=names, topics=topics)

    @expose("/new")
    @broadcaster
    def new(self) -> str:
        """Shows the choice of a template, or once one is chosen, its form."""
        with service().db.read() as conn:
            templates = sending.offered_templates(conn)
            if request.args.get("template") not in templates:
                return self.render("admin/broadcast_start.html", templates=templates, topics=named_topics(conn))
        live = _chosen_template()
        return self._form_page(live, _order_form(live))

    def _form_page(self, live: LiveTemplate, form: OrderForm) -> str:
        with service().db.read() as conn:
            values = {"split": live.split, "cannot_decide": first_part.cannot_decide(conn, live.split)}
        return self.render("admin/broadcast_form.html", document=live.document, form=form, **values)

    @expose("/new", methods=["POST"])
    @broadcaster
    def check(self) -> ResponseReturnValue:
        live, typed = _chosen_template(), Form.submitted()
        if typed.pressed("more"):
            return typed.show_again()
        values: Mapping[str, str] = typed.typed or {}
        kind = OrderForm.of_sample(live.document.sample, values)
        form = kind.submitted(**_context(live, values))
        order = form.order(live.key)
        with service().db.read() as conn:
            sending.check_request(conn, service(), order)
        counting = audience.start_counting(service(), order, actor())
        return form.carry_to(url_for(".review", template=live.key, counting=counting))

    @expose("/review")
    @broadcaster
    def review(self) -> ResponseReturnValue:
        if event_id := _confirmation().earlier(service()):
            flash("This broadcast has been confirmed already.", "info")
            return self.go(".show", event_id=event_id)
        live = _chosen_template()
        form = _order_form(live)
        if form.validate():
            with form.catching():
                return self._review(form.order(live.key))
        return self._form_page(live, form), 422

    def _review(self, order: sending.BroadcastRequest) -> str:
        with service().db.read() as conn:
            live = sending.check_request(conn, service(), order)
            if task := request.args.get("counting") and get_task(conn, request.args["counting"], audience.COUNTING):
                counted = audience.Audience.model_validate(task.state)
            else:
                counted = audience.count_audience(conn, service(), order)
            named = audience.people_left_out(conn, counted) if counted.cursor is None else {}
            values: Json = {"topic": get_topic(conn, order.topic), "same": same_lately(conn, order), "named": named}
            values["names"] = template_names(conn)
            about_timeline = timeline_warnings(conn, service(), live.key, live.document, None)
            values["excepted"] = get_topic(conn, order.except_topic) if order.except_topic else None
        if named:
            with service().db.write() as conn:
                audit.record(conn, actor(), Action.TOPIC_VIEWED, order.topic)
        locale = request.args.get("locale") or live.document.source_locale
        return self.render(
            "admin/broadcast_review.html",
            order=order,
            document=live.document,
            brand=live.worn.key,
            split=live.split,
            waits=WAITS,
            audience=counted,
            task=task,
            warnings=findings(sending.content_warnings(live, order.data) + about_timeline),
            locale=locale,
            contents={rule.channel: _sample(live, rule.channel, locale, order.data) for rule in live.document.rules},
            step={name: request.args.get(name) for name in ("template", ENTERED)},
            **values,
        )

    @expose("/preview")
    @broadcaster
    def preview(self) -> Response:
        form, locale = _order_form(_chosen_template()), request.args.get("locale", "")
        live = _chosen_template(form.brand.data)
        return sandboxed(_sample(live, "email", locale, data_from(form.parts, form.data)).fields["html"])

    @expose("/send", methods=["POST"])
    @broadcaster
    def send(self) -> ResponseReturnValue:
        if not (event_id := _confirmation().earlier(service())):
            live = _chosen_template()
            form = _order_form(live)
            form.validate()
            form.raise_errors()
            event_id = sending.start(service(), form.order(live.key), actor(), _confirmation())
        return self.go(".show", event_id=event_id)

    @expose("/<event_id>")
    @guards.staff(Permission.SEE_CHARTS)
    def show(self, event_id: str) -> str:
        with service().db.read() as conn:
            entry = get_entry(conn, event_id)
            event, zone = entry.event, entry.broadcast.timezone
            data, experiment = masked_data(conn, event), first_part.decided_by(conn, event)
            time = entry.local_time.time if entry.local_time else event.send_at.astimezone(clock.zone(zone))
            schedule = {
                "when": "local" if entry.local_time else "later",
                "time": f"{time:%Y-%m-%dT%H:%M}",
                "timezone": zone,
            }
            return self.render(
                "admin/broadcast.html",
                entry=entry,
                experiment=experiment,
                decides_at=decides_at(conn, experiment) if experiment else None,
                topic=find_topic(conn, event.topic_key or ""),
                report=report_of(conn, event, confirming_providers(service())),
                base_of=base_of,
                is_unmeasured=is_unmeasured,
                follow_ups=follow_ups_of(conn, event),
                unfinished_follow_ups=sending.unfinished_follow_ups(conn, event),
                has_begun=sending.has_begun(event),
                content=parts_of(data, values_of(data)),
                values=values_of(data),
                schedule=ScheduleForm(url_for(".reschedule", event_id=event_id), schedule),
                names=template_names(conn),
                topics=topic_names(conn, filter(None, (event.topic_key, event.except_topic_key))),
            )

    @expose("/<event_id>/reschedule", methods=["POST"])
    @broadcaster
    def reschedule(self, event_id: str) -> ResponseReturnValue:
        form = ScheduleForm.submitted()
        with service().db.write() as conn:
            sending.reschedule(
                conn, event_id, form.send_at() or clock.now(), form.zone(), actor(), is_local=form.is_local()
            )
        service().wake(FAN_OUT)
        return self.go(".show", event_id=event_id)

    @expose("/<event_id>/pause", methods=["POST"])
    @broadcaster
    def pause(self, event_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            sending.pause(conn, event_id, actor())
        return self.go(".show", event_id=event_id)

    @expose("/<event_id>/resume", methods=["POST"])
    @broadcaster
    def resume(self, event_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            if not pauses.resume(conn, sending.pause_scope(sending.get_broadcast_event(conn, event_id).id), actor()):
                flash("This broadcast was no longer paused.", "info")
        return self.go(".show", event_id=event_id)

    @expose("/<event_id>/correct")
    @broadcaster
    def correct(self, event_id: str) -> str:
        with service().db.read() as conn:
            entry = get_entry(conn, event_id)
        sample, present = _template(entry.event.template_key).document.sample, values_of(entry.event.data)
        form = ContentForm.of_sample(sample, Form().typed or present)(
            values=dict.fromkeys(part.name for part in parts_of(sample, present).walk()) | present
        )
        return self.render("admin/broadcast_correct.html", entry=entry, form=form)

    @expose("/<event_id>/correct", methods=["POST"])
    @broadcaster
    def save_correction(self, event_id: str) -> ResponseReturnValue:
        with service().db.read() as conn:
            event = sending.get_broadcast_event(conn, event_id)
        sample, typed = _template(event.template_key).document.sample, Form.submitted()
        if typed.pressed("more"):
            return typed.show_again()
        present = values_of(event.data)
        form = ContentForm.of_sample(sample, typed.typed or {}).submitted()
        values = present | form.merged(dict.fromkeys(form.data) | present)
        # What the template's sample no longer shows has no field, and is kept.
        kept = {key: value for key, value in event.data.items() if key not in sample}
        sending.correct(service(), event, kept | data_from(parts_of(sample, values), values), actor())
        flash("Corrected. What has not been sent yet goes with the new content.", "good")
        return self.go(".show", event_id=event_id)

    @expose("/<event_id>/cancel", methods=["POST"])
    @broadcaster
    def cancel(self, event_id: str) -> ResponseReturnValue:
        result = sending.cancel_rest(service(), event_id, actor())
        flash(f"Stopped {count_of(result.cancelled, 'message')}; {result.too_late:,} had already gone.", "good")
        return self.go(".show", event_id=event_id)

    @expose("/<event_id>/cancel-follow-ups", methods=["POST"])
    @broadcaster
    def cancel_follow_ups(self, event_id: str) -> ResponseReturnValue:
        result = sending.cancel_follow_ups(service(), event_id, actor())
        flash(f"Stopped {count_of(result.cancelled, 'message')} of the follow-ups.", "good")
        return self.go(".show", event_id=event_id)


def _template(key: str, brand: str | None = None) -> LiveTemplate:
    with service().db.read() as conn:
        return sending.broadcast_template(conn, service(), key, brand)


def _chosen_template(brand: str | None = None) -> LiveTemplate:
    return _template(request.args.get("template", ""), brand)


def _order_form(live: LiveTemplate) -> OrderForm:
    """The form with what was entered so far, if anything."""
    posts_to, was_entered = url_for(".check", template=live.key), ENTERED in request.args
    start = {"topic": request.args.get("topic", ""), "timezone": reader_zone().key}
    values = (Form.entered(posts_to) if was_entered else Form(posts_to)).typed or start
    kind = OrderForm.of_sample(live.document.sample, values)
    context = _context(live, values)
    return kind.entered(posts_to, **context) if was_entered else kind(posts_to, start, **context)


def _context(live: LiveTemplate, values: Mapping[str, str]) -> Json:
    return {"document": live.document, **{name: values.get(name, "") for name in TOPIC_FIELDS}}


def _confirmation() -> IdempotencyKey:
    """The same for every copy of one review page, so that Back or a second tab cannot send it again."""
    return IdempotencyKey(f"broadcast-{hashlib.sha256(request.args.get(ENTERED, '').encode()).hexdigest()}", {})


def _sample(live: LiveTemplate, channel: str, locale: str, data: Json) -> Rendered:
    return live.renderer.render(channel, locale, sample_variables(data, live.renderer.locale_for(channel, locale)))
