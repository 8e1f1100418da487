"""The data that the page in frontend/ starts from."""

from flask import url_for
from flask_wtf.csrf import generate_csrf
from sqlalchemy import Connection, select

from dashboard.admin.brand_names import brand_names
from dashboard.admin.content.editing import words
from dashboard.web import wording
from dashboard.web.context import member, service
from dashboard.web.formats import when
from dashboard.web.headers import image_source
from pipeline.authoring.event_shapes import field_types
from templates_store.base.models import Template
from templates_store.base.orm import Json
from templates_store.documents.blocks import load_blocks
from templates_store.documents.brand_records import get_brand
from templates_store.documents.channels import CHANNEL_SPECS, ChannelSpec
from templates_store.documents.content import MOST_DATA, RESERVED_DATA, Email
from templates_store.documents.layouts import DEFAULT, list_layouts
from templates_store.documents.phrases import Phrase, list_phrases
from templates_store.store.approvals import find_request
from templates_store.store.earlier_drafts import Summary, last_overwritten
from templates_store.store.staleness import made_from
from templates_store.store.units import FIELDS, locales_of, overall, source_locale, units_of
from templates_store.store.versions import get_version

CALLS = ("draft", "preview", "correct", "digest", "presence", "earlier", "units", "confirm")


def is_live(conn: Connection, template: Template) -> bool:
    """Whether the draft is the same as the live version."""
    number = template.live_version
    return number is not None and get_version(conn, template.key, number).document == template.draft


def draft_state(conn: Connection, template: Template) -> Json:
    draft, sources = template.draft, made_from(conn, template.key)
    languages = {
        spelled: overall(units_of(draft, locale, sources[locale]))
        for locale, spelled in locales_of(draft).items()
        if locale != source_locale(draft)
    }
    state: Json = {"revision": template.revision, "edited_by": template.edited_by, "is_live": is_live(conn, template)}
    overwritten = last_overwritten(conn, template.key, member().email)
    state |= {"overwritten": overwritten and earlier_draft(overwritten), "request": _request(conn, template)}
    return {"document": draft, "languages": languages, **state}


def earlier_draft(summary: Summary) -> Json:
    return summary._asdict() | {"replaced_at": when(summary.replaced_at).striptags()}


def _request(conn: Connection, template: Template) -> Json | None:
    """The request for an admin to publish this draft, if one waits or was declined."""
    request = find_request(conn, template.key, "draft")
    if request is None:
        return None
    answer = {"declined_by": request.declined_by, "answer": request.answer}
    return {"asked_by": request.asked_by, "is_edited_since": request.revision != template.revision, **answer}


def usual_sender() -> str:
    return service().settings.email_from or "Your company <hello@example.com>"


def page_data(conn: Connection, template: Template, translating: str | None = None) -> Json:
    categories = conn.scalars(select(Template.draft["category"].as_string()).distinct())
    types = field_types(conn, template.key)
    return {
        "key": template.key,
        "draft": draft_state(conn, template),
        "translating": translating,
        "me": member().email,
        "is_admin": member().is_admin,
        "sender": get_brand(conn).sender or usual_sender(),
        "brands": list(brand_names(template.draft.get("brand")).items()),
        "tracking": _tracking(),
        "always_secret": template.secret_fields,
        "categories": sorted(filter(None, categories)),
        "layouts": {"" if each.key == DEFAULT else each.key: each.name for each in list_layouts(conn)},
        **common_data(conn, source_locale(template.draft)),
        "event_fields": _event_fields(types),
        "event_paths": list(types),
        "languages": words.language_names([*template.draft["content"], *filter(None, [translating])]),
        "urls": _urls(template),
    }


def common_data(conn: Connection, locale: str) -> Json:
    """What the editor needs on a block's screen too."""
    return {
        "csrf": generate_csrf(),
        "channels": {spec.name: _channel(spec) for spec in CHANNEL_SPECS.values()},
        # The page's JSON sorts keys, so the order travels as a list.
        "channelOrder": list(CHANNEL_SPECS),
        "pushData": {"most": MOST_DATA, "reserved": RESERVED_DATA},
        "words": {"fields": FIELDS, "states": words.STATES},
        "phrases": [_phrase(each, locale) for each in list_phrases(conn)],
        "blocks": {key: block.name for key, block in load_blocks(conn).items()},
    }


def library_urls() -> Json:
    """What the pickers of images and blocks call. `image_files` is where the library's addresses start."""
    return {
        "images": url_for("images.files"),
        "image_files": image_source(),
        "blocks": url_for("blocks.choices"),
        "new_block": url_for("blocks.edit"),
        "icons": url_for("static", filename="vendor/icons.svg"),
    }


def _tracking() -> Json:
    """Who counts opens and clicks. `unmeasured` names the e-mail providers through which nobody does."""
    is_own, providers = service().settings.tracking == "own", service().providers["email"]
    unmeasured = [wording.PROVIDERS[each.name] for each in providers if not (is_own or each.tracks)]
    return {"is_own": is_own, "unmeasured": unmeasured, "is_measured": len(unmeasured) < len(providers)}


def _channel(spec: ChannelSpec) -> Json:
    """`blank` is the content that the channel starts with when an editor adds it."""
    blank = {name: "" for name, field in spec.content.model_fields.items() if field.is_required()}
    return {
        "label": spec.label,
        "icon": spec.icon,
        "fields": list(spec.content.model_fields),
        "blank": blank | ({"format": "rich"} if spec.content is Email else {}),
    }


def _phrase(phrase: Phrase, locale: str) -> Json:
    """`takes` names the values that a call must give."""
    takes = {name for each in phrase.texts for name in phrase.placeholders(each)}
    text = phrase.texts[phrase.locale_for(locale)]["other"]
    return {"key": phrase.key, "text": text, "takes": sorted(takes | {"count"} if phrase.is_plural else takes)}


def _event_fields(types: dict[str, str]) -> list[Json]:
    """The fields of recent events. A list comes with its `items`' fields, so that the page can make an example."""

    def under(prefix: str) -> list[Json]:
        inner = {path.removeprefix(prefix): kind for path, kind in types.items() if path.startswith(prefix)}
        return [
            {"keys": path.split("."), "type": kind, "items": under(f"{prefix}{path}[].") if kind == "list" else []}
            for path, kind in inner.items()
            if "[]" not in path and kind != "object"
        ]

    return under("")


def _urls(template: Template) -> Json:
    key = template.key
    return {
        **{name: url_for(f"editor.{name}", key=key) for name in CALLS},
        "test": url_for("tests.send", key=key),
        "destinations": {channel: url_for("tests.destination", channel=channel) for channel in CHANNEL_SPECS},
        "push_script": url_for("scripts.script", name="push.js"),
        "push_worker": url_for("scripts.script", name="push-worker.js"),
        "translate": url_for("translations.translate", key=key),
        "timeline": {name: url_for(f"timelines.{name}", key=key) for name in ("choices", "trial", "funnel", "planned")},
        "review": url_for("review.show", key=key),
        "history": url_for("history.show", key=key) if template.live_version else None,
        "numbers": url_for("admin.index", template=key) if template.live_version else None,
        "condition_fields": url_for("conditions.fields", template=key),
        "login": url_for("login.form"),
        **library_urls(),
    }
