"""The People screen: the search, and the page of one person."""

from itertools import chain, islice

from flask import Flask, Response, flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection

from dashboard.admin.screen import Screen
from dashboard.admin.support import forms, preference_form, replies, words
from dashboard.admin.support.events import flattened
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.formats import when
from dashboard.web.forms.problems import sentence
from pipeline.base.search_text import read_search
from pipeline.base.words import count_of
from pipeline.inbox.reading import find_badge
from pipeline.intake.local_time import starts_at
from pipeline.models.recipients import Recipient
from pipeline.privacy.erasure import erase_person
from pipeline.privacy.export import export_person
from pipeline.recipients.aliases import aliases_of, resolve_alias
from pipeline.recipients.categories import list_categories, live_documents
from pipeline.recipients.consents import consents_of
from pipeline.recipients.devices import list_devices, remove_device
from pipeline.recipients.opt_outs import opt_outs_of, preferences_in_force, refused_choices
from pipeline.recipients.preferences import change_preferences
from pipeline.recipients.profiles import Origin, get_recipient
from pipeline.recipients.segments import segments_of
from pipeline.recipients.suppressions import active_suppressions
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.support import answers, near_matches, planned, search, stopping, timeline
from pipeline.support.merging import merge_recipients, recipient_to_merge, refused_by_suppression, twins_of
from pipeline.support.muting import muted_threads
from pipeline.support.reach import reach_by_channel
from pipeline.support.reading import latest_in_inbox, topics_of
from templates_store.base.errors import Conflict, Invalid, NotFound
from templates_store.base.orm import Json
from templates_store.documents.catalogues import LANGUAGES
from templates_store.store.drafts import template_names

ATTRIBUTES_SHOWN = 30


class PeopleView(Screen):
    """A recipient's id travels in the query, since a browser would rewrite one like `a/../b` in a path."""

    title, slug = "People", "people"

    @expose("/")
    @guards.staff(Permission.SEE_PEOPLE)
    def index(self) -> ResponseReturnValue:
        if not (query := request.args.get("q", "").strip()):
            return self.render("admin/people/search.html", query="")
        with service().db.read() as conn:
            found, names = search.search(conn, query), template_names(conn)
            close = [] if found.people or found.events or found.messages else near_matches.near_matches(conn, query)
        if only := self._to_the_only_one(found):
            return only
        near = close[: near_matches.SHOWN]
        named = [*(person for person, _ in found.people[: search.SHOWN]), *chain(*found.audiences.values()), *near]
        if named:
            with service().db.write() as conn:
                for person in {each.id: each for each in named}.values():
                    audit.record(conn, actor(), Action.RECIPIENT_FOUND, person.id)
        context = {"names": names, "shown": search.SHOWN, "retention": service().settings.retention}
        context |= {"near": near, "has_more_near": len(close) > len(near)}
        return self.render("admin/people/search.html", query=query, found=found, **context)

    def _to_the_only_one(self, found: search.SearchResults) -> ResponseReturnValue | None:
        if len(found.people) + len(found.messages) + len(found.events) != 1 or found.refusals:
            return None
        if found.messages:
            return self.go("messages.show", message_id=found.messages[0].id)
        if found.events:
            return self.go("events.show", event_id=found.events[0].id)
        ((person, match),) = found.people
        if match in ("former_address", "written_to"):
            flash("The address you searched for is not the one they have now.", "info")
        elif match == "merged":
            flash("The recipient you searched for was merged into this one.", "info")
        return self.go(".show", recipient_id=person.id)

    @expose("/show")
    @guards.staff(Permission.SEE_PEOPLE)
    def show(self) -> str:
        with service().db.read() as conn:
            person = get_recipient(conn, resolve_alias(conn, _recipient_id()))
            context = _about(conn, person) | _answer(conn, person) | _planned(conn, person)
            context["timeline"] = timeline.timeline(conn, service(), person, forms.moment_in_query("before"))
        with service().db.write() as conn:
            audit.record(conn, actor(), Action.RECIPIENT_VIEWED, person.id)
        return self.render("admin/people/person.html", person=person, members_shown=timeline.MEMBERS_SHOWN, **context)

    @expose("/preferences", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def preferences(self) -> ResponseReturnValue:
        with service().db.write() as conn:
            person = get_recipient(conn, _recipient_id(), lock=True)
            present = preferences_in_force(conn, person)
            grid = preference_form.grid(present, list_categories(conn, None))
            form = preference_form.PreferenceForm.for_grid(grid).submitted(grid=grid, muted=muted_threads(conn, person))
            change_preferences(conn, person.id, form.patch(present), Origin(actor(), "staff", form.note.data))
        flash("Their preferences are saved.", "good")
        return self._back()

    @expose("/devices/remove", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def forget_device(self) -> ResponseReturnValue:
        with service().db.write() as conn:
            remove_device(conn, _recipient_id(), request.args.get("device", ""), actor())
        flash("It gets nothing more for this person.", "good")
        return self._back()

    @expose("/follow-ups/stop", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def stop_follow_ups(self) -> ResponseReturnValue:
        form = forms.StopFollowUpsForm.submitted(planned={})
        with service().db.write() as conn:
            stopped = stopping.stop_follow_ups(conn, _recipient_id(), form.event.data or None, actor(), form.note.data)
        if stopped:
            flash(f"Stopped {count_of(stopped, 'follow-up')} for them.", "good")
        else:
            flash("Nothing was stopped: it has gone or was stopped meanwhile. The timeline shows which.", "warn")
        return self._back()

    @expose("/export", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def export(self) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="personal-data.json"'}
        return Response(
            export_person(service(), _recipient_id(), actor()), headers=headers, mimetype="application/json"
        )

    @expose("/merge")
    @guards.staff(Permission.ADMINISTER)
    def merge(self) -> ResponseReturnValue:
        """Asks for the other recipient, and then shows the two side by side."""
        choice, other = forms.MergeChoice.from_query(), None
        with service().db.read() as conn:
            person = get_recipient(conn, _recipient_id())
        if from_id := choice.from_id.data:
            try:
                with service().db.write() as conn:
                    other = recipient_to_merge(conn, person.id, from_id)
                    for each in filter(None, (person, other)):
                        audit.record(conn, actor(), Action.RECIPIENT_VIEWED, each.id)
            except (Invalid, NotFound, Conflict) as refusal:
                choice.from_id.errors = [sentence(refusal.message)]
            if not (other or choice.errors):
                flash(f"Recipient {from_id} is merged into this one.", "info")
                return self._back()
        with service().db.read() as conn:
            context = {"choice": choice, "form": forms.MergeForm(), **(_compared(conn, person, other) if other else {})}
        page = self.render("admin/people/merge.html", person=person, other=other, **context)
        return page, 422 if choice.errors else 200

    @expose("/merge", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def confirm_merge(self) -> ResponseReturnValue:
        form, from_id = forms.MergeForm.submitted(), request.args.get("from_id", "")
        with service().db.write() as conn:
            merge_recipients(conn, _recipient_id(), from_id, Origin(actor(), "staff", form.note.data))
        flash(f"Recipient {from_id} is merged into this one.", "good")
        return self._back()

    @expose("/erase", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def erase_person(self) -> ResponseReturnValue:
        form = forms.EraseForm.submitted()
        erase_person(service(), _recipient_id(), actor(), form.note.data, suppress=form.suppress.data)
        flash("The person is erased. Their opt-outs and suppressions still hold.", "good")
        return self.go()

    def _back(self) -> ResponseReturnValue:
        return self.go(".show", recipient_id=_recipient_id(), **_question())


def _recipient_id() -> str:
    return request.args.get("recipient_id", "")


def _url(endpoint: str, person: Recipient) -> str:
    """A form's URL, which keeps the question that the page answers."""
    return url_for(endpoint, recipient_id=person.id, **_question())


def _question() -> Json:
    return {name: request.args.get(name) for name in ("template", "expected")}


def _about(conn: Connection, person: Recipient) -> Json:
    categories, badge = list_categories(conn, None), find_badge(conn, person.handle)
    grid = preference_form.grid(preferences := preferences_in_force(conn, person), categories)
    muted = muted_threads(conn, person)
    reach = reach_by_channel(conn, service(), person)
    in_use = {channel for each in categories for channel in each.sent_on} or {"email"}
    return {
        "reach": reach,
        "shown_channels": in_use | {channel for channel, each in reach.items() if each.is_personal},
        "names": template_names(conn),
        "categories": {each.key: each.name for each in categories},
        "preference_form": preference_form.PreferenceForm.for_grid(grid)(
            _url(".preferences", person), preference_form.form_values(preferences, grid), grid=grid, muted=muted
        ),
        "muted": muted,
        "consents": consents_of(conn, person),
        "erase_form": forms.EraseForm(_url(".erase_person", person)),
        "devices": list_devices(conn, person.id),
        "inbox": latest_in_inbox(conn, service(), person.id),
        "unread": badge.unread if badge else 0,
        "attributes": list(islice(flattened(person.attributes), ATTRIBUTES_SHOWN)),
        "aliases": aliases_of(conn, person.id),
        "twins": twins_of(conn, person),
        "opt_outs": opt_outs_of(conn, person),
        "segments": [each.name or each.key for each in segments_of(conn, person)],
        "topics": topics_of(conn, person.id),
    }


def _planned(conn: Connection, person: Recipient) -> Json:
    found, names = planned.planned_follow_ups(conn, service(), person.id), template_names(conn)
    choices = {
        each.id: f"{names[each.template_key]}, {when(starts_at(each, person.timezone)).striptags()}"
        for each, _ in found.shown
    }
    return {"planned": found, "stop_form": forms.StopFollowUpsForm(_url(".stop_follow_ups", person), planned=choices)}


def _compared(conn: Connection, kept: Recipient, merged: Recipient) -> Json:
    """What each of two recipients has refused, and the channels that their merge would turn off."""
    keys = filter(None, (kept.email_key, kept.phone_key, merged.email_key, merged.phone_key))
    return {
        "categories": {each.key: each.name for each in list_categories(conn, None)},
        "refused": {each.id: refused_choices(preferences_in_force(conn, each)) for each in (kept, merged)},
        "suppressions": {key: active_suppressions(conn, key) for key in keys},
        "turned_off": [channel for _, channel in refused_by_suppression(conn, kept, merged)],
    }


def _answer(conn: Connection, person: Recipient) -> Json:
    """Answers for the template that was picked or described, or else for their latest message if it did not go."""
    documents, expected = live_documents(conn), read_search(request.args.get("expected"))
    if expected:
        keys = answers.templates_like(documents, expected)
    else:
        key = request.args.get("template") or timeline.template_in_trouble(conn, person.id)
        keys = [key] if key and key in documents else []
    return {
        "templates": {key: document.name or key for key, document in documents.items()},
        "expected": expected.typed,
        "candidates": keys,
        "answer": answers.answer(conn, service(), person, keys[0]) if len(keys) == 1 else None,
        "retention": service().settings.retention,
    }


def set_up(app: Flask) -> None:
    app.jinja_env.globals.update(support_words=words, support_forms=forms, replies=replies, reply_languages=LANGUAGES)
    app.jinja_env.filters.update(starts_in=starts_at)
