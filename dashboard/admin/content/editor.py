"""The JSON endpoints that the editing page calls."""

from dataclasses import asdict
from typing import Annotated, Literal

from flask import request
from flask_admin import expose
from flask_wtf.csrf import generate_csrf
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from dashboard.admin.content.editing.calls import for_editors, json_body
from dashboard.admin.content.editing.page import draft_state, earlier_draft, usual_sender
from dashboard.admin.screen import Screen
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from pipeline.authoring.arrivals import arrival_of
from pipeline.authoring.editing import drafting, translating
from pipeline.authoring.event_shapes import MOST_FIELDS
from templates_store.base.errors import BrokenTemplate, Conflict, Invalid
from templates_store.base.orm import Json
from templates_store.checks.carried import FieldTree
from templates_store.checks.corrections import corrected
from templates_store.checks.near_misses import NearMiss, near_misses
from templates_store.checks.secrets import public_channels
from templates_store.documents.channels import Channel
from templates_store.documents.content import split_mailbox
from templates_store.documents.document import Document, Locale, parse_document
from templates_store.documents.locales import normal_locale
from templates_store.documents.shared import load_shared
from templates_store.engine import sms
from templates_store.rendering.digests.starter import starter_digest
from templates_store.rendering.previews import preview
from templates_store.rendering.renderer import Rendered
from templates_store.store.drafts import get_template
from templates_store.store.earlier_drafts import get_earlier, keep, list_earlier
from templates_store.store.presence import report_closed, report_open
from templates_store.store.staleness import made_from
from templates_store.store.units import Unit, units_of
from templates_store.translations.variables import compare


class Save(BaseModel):
    document: Json
    revision: int
    cause: Literal["edit", "conflict", "restore"] = "edit"


class InLocale(BaseModel):
    locale: Locale
    brand: str | None = Field(None, max_length=100)
    digest_count: int | None = Field(None, ge=1, le=100_000)


class UnsavedDocument(InLocale):
    """The document as it is on the screen, saved or not."""

    document: Json
    channel: Channel = "email"
    event_paths: list[Annotated[str, Field(max_length=500)]] = Field([], max_length=MOST_FIELDS)
    """What real events carried when the page opened, which saves reading them again at each pause in typing."""


class Correction(UnsavedDocument):
    field: str
    written: str


class Tab(BaseModel):
    tab: str = Field(pattern=r"^[\w-]{1,50}$")
    revision: int | None = None


class Discarded(BaseModel):
    document: Json


class Confirmation(InLocale):
    unit: str
    source: str


class EditorView(Screen):
    title, slug = "Editor", "editor"

    @expose("/")
    @for_editors
    def index(self) -> object:
        return self.go("templates.index")

    @expose("/<key>/draft", methods=["GET", "PUT"])
    @for_editors
    def draft(self, key: str) -> Json:
        if guards.is_read():
            return _state(key) | {"csrf": generate_csrf()}
        asked = json_body(Save)
        document = parse_document(asked.document)
        try:
            with service().db.write() as conn:
                drafting.autosave(conn, key, document, actor(), asked.revision, asked.cause, as_admin=member().is_admin)
                return draft_state(conn, get_template(conn, key))
        except Conflict as conflict:
            raise Conflict(conflict.message, _state(key)) from None

    @expose("/<key>/preview", methods=["POST"])
    @for_editors
    def preview(self, key: str) -> Json:
        asked = json_body(UnsavedDocument)
        document = parse_document(asked.document)
        with service().db.read() as conn:
            has_secrets = bool(document.secret_fields or get_template(conn, key).secret_fields)
            hints = {"near_misses": [asdict(each) for each in _near_misses(conn, document, asked)]}
            try:
                rendered = preview(
                    conn, document, asked.channel, asked.locale, document.sample, asked.digest_count, brand=asked.brand
                )
            except BrokenTemplate as error:
                return error.detail | hints
        return _shown(rendered, asked.channel, has_secrets) | hints

    @expose("/<key>/correct", methods=["POST"])
    @for_editors
    def correct(self, key: str) -> Json:
        """Returns the document with one near miss corrected. It saves nothing."""
        asked = json_body(Correction)
        document, wanted = parse_document(asked.document), (asked.channel, asked.field, asked.written)
        with service().db.read() as conn:
            misses = _near_misses(conn, document, asked)
        chosen = [each for each in misses if (each.channel, each.field, each.written) == wanted]
        return corrected(document, chosen).stored()

    @expose("/<key>/digest", methods=["POST"])
    @for_editors
    def digest(self, key: str) -> Json:
        asked = json_body(UnsavedDocument)
        wanted = (normal_locale(asked.locale), asked.channel)
        for locale, channel, part in parse_document(asked.document).parts():
            if (locale, channel) == wanted:
                return starter_digest(channel, part, locale)
        raise Invalid("Write the single message first.")

    @expose("/<key>/presence", methods=["PUT", "DELETE"])
    @for_editors
    def presence(self, key: str) -> Json:
        """Answers with who else is here, and with the draft's state. The document comes only if it has changed."""
        asked, state = json_body(Tab), _state(key)
        with service().db.write() as conn:
            if request.method == "DELETE":
                report_closed(conn, key, member().email, asked.tab)
                return {}
            others = report_open(conn, key, member().email, asked.tab)
        if state["revision"] == asked.revision:
            del state["document"]
        return {"others": others, "draft": state}

    @expose("/<key>/earlier", methods=["GET", "POST"])
    @for_editors
    def earlier(self, key: str) -> Json:
        """Lists the earlier drafts. POST adds one that its author gives up."""
        if not guards.is_read():
            asked = json_body(Discarded)
            with service().db.write() as conn:
                get_template(conn, key, lock=True)
                keep(conn, key, asked.document, "discard", actor(), actor())
        with service().db.read() as conn:
            return {"drafts": [earlier_draft(each) for each in list_earlier(conn, key)]}

    @expose("/<key>/earlier/<int(max=2147483647):number>")
    @for_editors
    def earlier_document(self, key: str, number: int) -> Json:
        with service().db.read() as conn:
            return get_earlier(conn, key, number).document

    @expose("/<key>/units", methods=["POST"])
    @for_editors
    def units(self, key: str) -> Json:
        asked = json_body(UnsavedDocument)
        draft, locale = parse_document(asked.document).stored(), normal_locale(asked.locale)
        with service().db.read() as conn:
            sources = made_from(conn, key)[locale]
        return {"units": [_described(unit) for unit in units_of(draft, locale, sources)]}

    @expose("/<key>/confirm", methods=["POST"])
    @for_editors
    def confirm(self, key: str) -> Json:
        asked = json_body(Confirmation)
        with service().db.write() as conn:
            translating.confirm(conn, key, normal_locale(asked.locale), asked.unit, asked.source, actor())
        return {}


def _state(key: str) -> Json:
    with service().db.read() as conn:
        return draft_state(conn, get_template(conn, key))


def _near_misses(conn: Connection, document: Document, asked: UnsavedDocument) -> list[NearMiss]:
    found = near_misses(document, FieldTree.of_paths(asked.event_paths), load_shared(conn))
    return [each for each in found if each.locale == normal_locale(asked.locale)]


def _shown(rendered: Rendered, channel: str, has_secrets: bool) -> Json:
    name, address = split_mailbox(rendered.sender if rendered.sender and channel == "email" else usual_sender())
    measure = asdict(sms.measure(rendered.fields["body"])) if channel == "sms" else None
    arrival = arrival_of(service().settings, channel, rendered.fields)
    texts = [*(each.text for each in public_channels([channel]) if has_secrets), *arrival.warnings.values()]
    warnings = [f"{text[0].upper()}{text[1:]}." for text in texts]
    return {"fields": arrival.fields, "sender": name or address, "sms": measure, "warnings": warnings}


def _described(unit: Unit) -> Json:
    found = asdict(compare(unit.source, unit.translation or unit.source))
    place = {"name": unit.name, "path": unit.name.split("."), "source": unit.source, "state": unit.state}
    return place | found | {"made_from": unit.made_from if unit.state == "stale" else None}
