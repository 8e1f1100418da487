"""Describes a template's rules and shared parts in words."""

import json
from collections.abc import Mapping

from dashboard.admin.timeline_words import exact_span, step_sentence
from dashboard.web import wording
from dashboard.web.formats import language
from templates_store.base.durations import parse_duration
from templates_store.conditions.sentences import describe
from templates_store.documents.brand import Brand
from templates_store.documents.content import DATA
from templates_store.documents.document import ChannelRule, DigestRule, Document
from templates_store.documents.shared import Shared

FIELDS = {
    "preheader": "Preview text",
    "digest preheader": "Digest preview text",
    "text": "Text version",
    "url": "Link",
    "from": "Sender",
    "reply_to": "Reply to",
    "sms_from": "SMS sender",
    "logo_url": "Logo",
}


def field_label(name: str) -> str:
    start, is_data, own_name = name.partition(DATA)
    if is_data and start in ("", "digest "):
        return f"{start}value for the app".capitalize() + f" “{own_name}”"
    return FIELDS.get(name) or (name[:1].upper() + name[1:]).replace("_", " ")


def rule_texts(document: Document, names: Mapping[str, str] | None = None) -> dict[str, str]:
    """`names` are those of templates, by key."""
    tracked = [name for name, is_on in document.tracking if is_on]
    return {
        "Name": document.name or "",
        "Category": document.category or "",
        "Brand": document.brand or "",
        "Priority": document.priority,
        "Mandatory": "Yes: people cannot opt out" if document.mandatory else "No",
        "Source language": language(document.source_locale),
        "Channels": "; ".join(map(_channel_rule, document.rules)),
        "Routing": "Every channel" if document.routing == "all" else "The first channel that works",
        "Follow-ups": "".join(
            f"{step_sentence(step, _called(step.template, names or {}))}\n" for step in document.follow_ups
        ),
        "Goal": document.goal or "",
        "Expires after": _span(document.expires_after),
        "When the outcome is unknown": "Hold" if document.on_unknown == "hold" else "Send once more",
        "Tracks": " and ".join(tracked) or "nothing",
        "Secret fields": ", ".join(document.secret_fields),
        "Sample": "".join(
            f"{key}: {json.dumps(value, ensure_ascii=False, sort_keys=True)}\n"
            for key, value in sorted(document.sample.items())
        ),
    }


def _span(duration: str) -> str:
    seconds = parse_duration(duration).total_seconds()
    return exact_span(int(seconds)) if seconds and seconds.is_integer() else duration


def _called(key: str, names: Mapping[str, str]) -> str:
    """With the key, or a change between two templates of one name would not show."""
    return key if names.get(key, key) == key else f"{names[key]} ({key})"


def _channel_rule(rule: ChannelRule) -> str:
    words = f"{wording.CHANNELS[rule.channel]} {f'after {_span(rule.after)}' if rule.after else 'at once'}"
    words += (" unless read" if rule.unless_read else "") + (_digest_rule(rule.digest) if rule.digest else "")
    return f"{words}, if {describe(rule.condition)}" if rule.condition else words


def _digest_rule(rule: DigestRule) -> str:
    words = [
        f"in a digest of {_span(rule.window)}"
        if rule.window
        else f"in a digest every {rule.weekday or 'day'} at {rule.at}",
        rule.max_window and f"at most {_span(rule.max_window)}",
        rule.group_by and f"one for each {rule.group_by}",
        "the first at once" if rule.first_at_once else None,
    ]
    return "".join(f", {each}" for each in words if each)


def brand_texts(brand: Brand) -> dict[str, str]:
    return {field_label(name): value for name, value in brand.stored().items()}


def shared_texts(shared: Shared) -> dict[str, str]:
    texts = {f"Layout “{key}”": layout.source for key, layout in shared.layouts.items()}
    for block in shared.blocks.values():
        texts |= {f"Block “{block.key}”, {language(locale)}": text for locale, text in block.content.items()}
    for key, phrase in shared.phrases.items():
        texts[f"Phrase “{key}”"] = "".join(
            f"{language(locale)}{f' ({form})' if phrase.is_plural else ''}: {text}\n"
            for locale, forms in phrase.texts.items()
            for form, text in forms.items()
        )
    return texts
