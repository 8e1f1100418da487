"""The one renderer behind previews, test sends, real sends and the record of what was sent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jinja2 import Template

from templates_store.compiling import Compiled, CompiledPart
from templates_store.document import Document
from templates_store.errors import BrokenTemplate, Problem
from templates_store.fields import load_field, located, run_field
from templates_store.locales import choose_locale
from templates_store.orm import Json
from templates_store.plain_text import html_to_text, tidy

SAMPLE_RECIPIENT: Json = {
    "id": "sample",
    "name": "Eva Nováková",
    "email": "eva@example.com",
    "phone": "+12025550142",
    "locale": "en",
    "timezone": "UTC",
    "attributes": {},
}
ONE_LINE = ("subject", "preheader", "title", "url")
# Browsers skip control characters inside a scheme.
_SCRIPT = "|".join(r"[\x00-\x20]*".join(scheme) for scheme in ("javascript:", "vbscript:", "data:text"))
_SCRIPT_LINK = re.compile(rf"""=(\s*["']?)[\x00-\x20]*(?:{_SCRIPT})""", re.IGNORECASE)


@dataclass(frozen=True)
class Rendered:
    locale: str
    fields: dict[str, str]
    """E-mail: `subject`, `html`, `text`, maybe `preheader`. SMS: `body`. Push, in-app: `title`, `body`, maybe `url`."""
    sender: str | None = None
    reply_to: str | None = None


class Renderer:
    """Renders one compiled document. Safe to share between threads."""

    def __init__(self, document: Document, compiled: Compiled) -> None:
        self.document = document
        self.compiled = compiled
        self._loaded: dict[tuple[str, bool], Template] = {}

    @cached_property
    def reads_attributes(self) -> bool:
        return "attributes" in self.compiled.model_dump_json()

    def locale_for(self, channel: str, wanted: str | None) -> str:
        return choose_locale(wanted, self.compiled.parts.get(channel, {}), self.document.source_locale)

    def part(self, channel: str, locale: str) -> CompiledPart:
        if part := self.compiled.parts.get(channel, {}).get(locale):
            return part
        raise BrokenTemplate(Problem("the template has no content for this channel", None, locale, channel))

    def render(self, channel: str, locale: str | None, variables: Mapping[str, Any]) -> Rendered:
        """Uses the digest content when the variables hold a `digest` and the template has such content."""
        locale = self.locale_for(channel, locale)
        part = self.part(channel, locale)
        digest = part.digest if "digest" in variables else None
        fields = {}
        for name, source in (digest or part.fields).items():
            with located(locale, channel, ("digest " if digest else "") + ("body" if name == "html" else name)):
                fields[name] = _finished(name, run_field(self._template(source, name == "html"), variables))
        if channel == "email" and "text" not in fields:
            derived = fields.pop("derived_text", None)
            fields["text"] = tidy(html_to_text(fields["html"]) if derived is None else derived)
        return Rendered(locale, fields, part.sender, part.reply_to)

    def _template(self, source: str, html: bool) -> Template:
        if (source, html) not in self._loaded:
            self._loaded[source, html] = load_field(source, html=html)
        return self._loaded[source, html]


def _finished(name: str, text: str) -> str:
    if name == "html":
        return _SCRIPT_LINK.sub(r"=\1#", text)
    return " ".join(text.split()) if name in ONE_LINE else text


def sample_variables(data: Json, locale: str) -> Json:
    return {
        "data": data,
        "recipient": SAMPLE_RECIPIENT | {"locale": locale},
        "unsubscribe_url": "https://example.com/unsubscribe",
        "preferences_url": "https://example.com/preferences",
    }


def digest_variable(events: list[Json], count: int) -> Json:
    """`events` are the ones to list, oldest first, each with `data` and `created_at`."""
    return {"count": count, "events": events, "more": count - len(events)}
