"""The routes under `/templates`."""

from apiflask import APIBlueprint
from flask import Response, jsonify
from pydantic import Field

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import actor, service
from pipeline.authoring import publishing
from templates_store.base.orm import Json
from templates_store.documents.channels import Channel
from templates_store.documents.content import DATA, push_data
from templates_store.documents.document import Document, Locale, parse_document
from templates_store.engine.sms import measure
from templates_store.rendering.previews import preview
from templates_store.store.drafts import get_template
from templates_store.store.experiments import MOST_SHARE

api = APIBlueprint("templates_api", __name__, tag="Templates")


class Publication(Input):
    note: str = Field("", max_length=1000)
    force: bool = Field(False, description="Publish although real events would fail. The sample must still render.")


class DraftPublication(Publication):
    share: int | None = Field(
        None, ge=1, le=MOST_SHARE, strict=True, description="Starts an experiment on this per cent of the recipients."
    )


class Rollback(Publication):
    version: int = Field(ge=1, lt=2**31)


class Published(Output):
    version: int


class PreviewOf(Input):
    channel: Channel = "email"
    locale: Locale | None = Field(None, description="The recipient's; by default the source locale.")
    data: Json | None = Field(None, description="By default the draft's sample.")
    brand: str | None = Field(None, max_length=100, description="By default the draft's brand.")
    digest_count: int | None = Field(None, ge=2, le=1_000_000, description="Shows a digest of this many events.")


class Preview(Output):
    """Holds only the fields of the channel."""

    locale: str
    subject: str | None = None
    preheader: str | None = None
    html: str | None = None
    text: str | None = None
    title: str | None = None
    body: str | None = None
    url: str | None = None
    data: dict[str, str] | None = None
    segments: int | None = None
    encoding: str | None = None
    units: int | None = None
    costly: list[str] | None = None


@api.put("/templates/<key>")
@scope(api, "manage")
@api.input(Document, arg_name="document")
@api.output(Document)
def write_template(key: str, document: Document) -> Response:
    """Save a template's draft

    Live mail is untouched, and a draft with broken Jinja is saved all the same.
    """
    publishing.save(service(), key, document, actor())
    return jsonify(document.stored())


@api.get("/templates/<key>")
@scope(api, "read")
@api.output(Document)
def read_template(key: str) -> Response:
    """Read a template's draft"""
    with service().db.read() as conn:
        # As it was written: the model would add every default.
        return jsonify(get_template(conn, key).draft)


@api.post("/templates/<key>/publish")
@scope(api, "manage")
@api.input(DraftPublication, arg_name="body")
@api.output(Published)
def publish_template(key: str, body: DraftPublication) -> Published:
    """Check the draft and make it live

    It must render in every locale and channel with its sample, and with the data of recent and waiting events.
    Without `share`, it ends a running experiment.
    """
    number = publishing.publish(
        service(), key, actor(), as_admin=True, note=body.note, force=body.force, share=body.share
    )
    return Published(version=number)


@api.post("/templates/<key>/rollback")
@scope(api, "manage")
@api.input(Rollback, arg_name="body")
@api.output(Published)
def roll_back_template(key: str, body: Rollback) -> Published:
    """Publish an earlier version again

    It becomes a new version, after the same checks. The draft is untouched.
    """
    number = publishing.rollback(service(), key, body.version, actor(), as_admin=True, note=body.note, force=body.force)
    return Published(version=number)


@api.post("/templates/<key>/preview")
@scope(api, "manage")
@api.input(PreviewOf, arg_name="body")
@api.output(Preview)
def preview_template(key: str, body: PreviewOf) -> Response:
    """Render the draft for a made-up recipient

    Answers with the `locale` used and the channel's fields: `subject`, `html` and `text`, or `title`, `body` and
    `url`. A push may add `data`. An SMS adds `segments`, `encoding`, `units` and its `costly` characters.
    """
    with service().db.read() as conn:
        document = parse_document(get_template(conn, key).draft)
        data = document.sample if body.data is None else body.data
        shown = preview(
            conn,
            document,
            body.channel,
            body.locale or document.source_locale,
            data,
            body.digest_count,
            brand=body.brand,
        )
    size = vars(measure(shown.fields["body"])) if body.channel == "sms" else {}
    fields: Json = {name: text for name, text in shown.fields.items() if not name.startswith(DATA)}
    fields |= {"data": for_app} if (for_app := push_data(shown.fields)) else {}
    return jsonify(locale=shown.locale, **fields, **size)
