"""The renderer, used alike for previews, test sends, real sends and showing what was sent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from jinja2 import Template

from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.base.orm import Json
from templates_store.documents.brand import Brand
from templates_store.documents.content import has_tags
from templates_store.documents.document import Document
from templates_store.documents.locales import direction, language_tag, start_side
from templates_store.engine.fields import load_field, located, run_field
from templates_store.engine.localising import LANGUAGE, Language
from templates_store.engine.plain_text import tidy
from templates_store.engine.revisions import FIRST, REVISIONS
from templates_store.engine.tags import TagOrigin
from templates_store.rendering.compiling import Compiled, CompiledPart
from templates_store.rendering.mail import COLOURS
from templates_store.rendering.mailboxes import render_mailbox

SAMPLE_RECIPIENT: Json = {
    "id": "sample",
    "name": "Eva Nováková",
    "email": "eva@example.com",
    "phone": "+12025550142",
    "locale": "en",
    "timezone": "UTC",
    "attributes": {},
}
SAMPLE_TIME = "2027-03-01T09:30:00+00:00"
DIGEST_LISTS = 20
CACHED_BRANDS = 500
ONE_LINE = ("subject", "preheader", "title", "url")
# Browsers skip control characters inside a scheme.
_SCRIPT = "|".join(r"[\x00-\x20]*".join(scheme) for scheme in ("javascript:", "vbscript:", "data:text"))
_SCRIPT_LINK = re.compile(rf"""=(\s*+["']?)[\x00-\x20]*+(?:{_SCRIPT})""", re.IGNORECASE)
_LOWER_CASE, _BLANKS = bytes(range(256)).lower(), bytes(range(0x21))


@dataclass(frozen=True)
class Rendered:
    locale: str
    fields: dict[str, str]
    """E-mail: `subject`, `html`, `text`, maybe `preheader`. Others: `body`, maybe `title`, `url` and `data.<name>`."""
    sender: str | None = None
    """Of an e-mail or an SMS. None leaves it to the provider's settings."""
    reply_to: str | None = None


class Renderer:
    """Renders one compiled document. Safe to share between threads."""

    def __init__(self, document: Document, compiled: Compiled) -> None:
        self.document = document
        self.compiled = compiled
        self.revision = REVISIONS[compiled.revision]
        self.brand = compiled.shared.brand or Brand()
        self._loaded: dict[tuple[str, bool], Template] = {}
        self._worn: dict[Brand, Renderer] = {}
        self._by_locale: dict[tuple[str, bool], Json] = {}

    @cached_property
    def reads_attributes(self) -> bool:
        return "attributes" in self.compiled.model_dump_json()

    @cached_property
    def reads_mute_url(self) -> bool:
        return "mute_url" in self.compiled.model_dump_json()

    @cached_property
    def refusable(self) -> "Renderer":
        """Renders the same content as mail that is not mandatory, so that its layout offers a way to unsubscribe."""
        return Renderer(self.document.model_copy(update={"mandatory": False}), self.compiled)

    def wearing(self, brand: Brand) -> "Renderer":
        """Renders the same content in this brand's look, and from its senders where the text names none."""
        if (worn := self._worn.get(brand)) is None:
            shared = self.compiled.shared.wearing(brand)
            worn = Renderer(self.document, self.compiled.model_copy(update={"shared": shared}))
            worn._loaded = self._loaded
            if len(self._worn) >= CACHED_BRANDS:
                self._worn.clear()
            self._worn[brand] = worn
        return worn

    def locale_for(self, channel: str, wanted: str | None) -> str:
        return self.revision.choose_locale(wanted, self.compiled.parts.get(channel, {}), self.document.source_locale)

    def part(self, channel: str, locale: str) -> CompiledPart:
        if part := self.compiled.parts.get(channel, {}).get(locale):
            return part
        raise BrokenTemplate(Problem("the template has no content for this channel", None, locale, channel))

    def shows_badge(self, channel: str, wanted: str | None) -> bool:
        part = self.compiled.parts.get(channel, {}).get(self.locale_for(channel, wanted))
        return bool(part and part.badge)

    def render(self, channel: str, locale: str | None, variables: Mapping[str, Any]) -> Rendered:
        """Renders a channel.

        It uses the digest content if the variables hold a `digest` and the template has such content.
        """
        locale = self.locale_for(channel, locale)
        part = self.part(channel, locale)
        digest = part.digest if "digest" in variables else None
        variables = {**variables, **self._constants(locale, channel == "sms")}
        fields = {}
        for name, source in (digest or part.fields).items():
            try:
                fields[name] = _finished(name, run_field(self._template(source, name == "html"), variables))
            except BrokenTemplate as error:
                field = ("digest " if digest else "") + ("body" if name in ("html", "derived_text") else name)
                raise _traced(error, part.origins.get(field)).placed(locale, channel, field) from None
        if channel == "email" and "text" not in fields:
            derived = fields.pop("derived_text", None)
            fields["text"] = tidy(self.revision.html_to_text(fields["html"]) if derived is None else derived)
        if channel == "email":
            return Rendered(locale, fields, *self.mailboxes(locale, variables))
        return Rendered(locale, fields, self.brand.sms_from if channel == "sms" else None)

    def mailboxes(self, locale: str, variables: Mapping[str, Any]) -> tuple[str | None, str | None]:
        """The sender and the reply address of the e-mail in one of its locales."""
        part = self.part("email", locale)

        def rendered(field: str, own: str | None, brands: str | None) -> str | None:
            # To the first revision, braces in a text's own mailbox are text.
            if not has_tags(written := own or brands) or (own and self.revision is FIRST):
                return written
            with located(locale, "email", field):
                known = {**variables, **self._constants(locale, False)}
                return render_mailbox(field, written or "", known, self.document.secret_fields)

        sender, reply_to = (
            rendered("from", part.sender, self.brand.sender),
            rendered("reply_to", part.reply_to, self.brand.reply_to),
        )
        return sender, reply_to

    def load_all(self) -> None:
        """Loads every field now. Otherwise each is loaded when it is first rendered."""
        for channel, locales in self.compiled.parts.items():
            for locale, part in locales.items():
                for name, source in (*part.fields.items(), *(part.digest or {}).items()):
                    with located(locale, channel, "body"):
                        self._template(source, name == "html")

    def _constants(self, locale: str, is_sms: bool) -> Json:
        """The variables that are the same for every message in this locale."""
        if (locale, is_sms) not in self._by_locale:
            shared = self.compiled.shared
            self._by_locale[locale, is_sms] = {
                LANGUAGE: Language(locale, shared.phrases, self.revision, is_sms),
                "brand": self.brand.variables(),
                COLOURS: self.brand.variables(),
                "mail": {
                    "language": language_tag(locale),
                    "direction": direction(locale),
                    "start": start_side(locale),
                    "mandatory": self.document.mandatory,
                },
            }
        return self._by_locale[locale, is_sms]

    def _template(self, source: str, html: bool) -> Template:
        if (source, html) not in self._loaded:
            self._loaded[source, html] = load_field(source, html=html)
        return self._loaded[source, html]


def _traced(error: BrokenTemplate, origins: dict[int, TagOrigin] | None) -> BrokenTemplate:
    """Moves a problem from its line in the built HTML to the line where the tag was written."""
    if origins is None:
        return error
    (problem,) = error.problems
    line, field = origins.get(problem.line or 0, (None, ""))
    return type(error)(replace(problem, line=line, field=field))


def _finished(name: str, text: str) -> str:
    if name == "html":
        return _without_script_links(text)
    return " ".join(text.split()) if name in ONE_LINE else text


def _without_script_links(html: str) -> str:
    # Hardly any mail has such a link, and ruling it out on bytes is many times quicker than the pattern.
    squeezed = html.encode(errors="replace").translate(_LOWER_CASE, _BLANKS)
    return _SCRIPT_LINK.sub(r"=\1#", html) if b"script:" in squeezed or b"data:text" in squeezed else html


def sample_variables(data: Json, locale: str, digest_count: int | None = None) -> Json:
    """Variables for a made-up recipient; with `digest_count`, for a digest of that many such events."""
    variables: Json = {
        "data": data,
        "recipient": SAMPLE_RECIPIENT | {"locale": locale},
        "message": {"id": "msg_sample"},
        "unsubscribe_url": "https://example.com/unsubscribe",
        "preferences_url": "https://example.com/preferences",
        "mute_url": "https://example.com/mute",
    }
    if digest_count:
        event = {"data": data, "created_at": SAMPLE_TIME}
        variables["digest"] = digest_variable([event] * min(digest_count, DIGEST_LISTS), digest_count)
    return variables


def digest_variable(events: list[Json], count: int) -> Json:
    """Builds the variable `digest`. `events` are those to list, oldest first, each with `data` and `created_at`."""
    return {"count": count, "events": events, "more": count - len(events)}
