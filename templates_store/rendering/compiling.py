"""Compiles a document into what a version stores: self-contained Jinja sources."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel, Field

from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.base.spelling import did_you_mean
from templates_store.documents.blocks import Block
from templates_store.documents.content import DATA, ChannelContent, Email, EmailDigest, Part, Push, has_tags
from templates_store.documents.document import Content, Document
from templates_store.documents.layouts import Layout
from templates_store.documents.phrases import Phrase
from templates_store.documents.shared import BUILT_INS, Shared
from templates_store.engine.fields import Outline, PhraseCall, located, outline_of
from templates_store.engine.required_fields import Path
from templates_store.engine.revisions import CURRENT, FIRST
from templates_store.engine.tags import TagOrigin, check_comments
from templates_store.rendering.blocks import Includer, check_cycles, refuse_blocks
from templates_store.rendering.mail import build_mail, layout_of
from templates_store.rendering.mailboxes import check_mailbox

WRITTEN_FIELDS = ("subject", "preheader", "title", "body", "text", "url")


def sources_of(written: Part | None) -> dict[str, str]:
    """The Jinja texts of a message or its digest, by field."""
    fields = {name: source for name in WRITTEN_FIELDS if (source := getattr(written, name, None)) is not None}
    return fields | {DATA + name: source for name, source in (getattr(written, "data", None) or {}).items()}


class CompiledPart(BaseModel):
    """One locale on one channel. An e-mail's fields are `subject`, `html` and `text` or `derived_text`."""

    fields: dict[str, str]
    digest: dict[str, str] | None = None
    sender: str | None = None
    reply_to: str | None = None
    badge: bool | None = None
    origins: dict[str, dict[int, TagOrigin]] = {}
    """For `body` and `digest body`: where each line of the HTML was written, if not on that same line."""

    def sources(self) -> Iterator[str]:
        yield from self.fields.values()
        yield from (self.digest or {}).values()


class Compiled(BaseModel):
    parts: dict[str, dict[str, CompiledPart]]
    """By channel, then by locale."""
    needs: list[Path]
    shared: Shared = Field(default_factory=Shared)
    """Copies of the layouts, phrases and brand that it uses."""
    revision: int = FIRST.number
    """The renderer's revision that compiled it, and so renders it. Release 0.1.0 stored none."""


def compile_document(document: Document, shared: Shared = BUILT_INS) -> Compiled:
    """Raises BrokenTemplate with the first problem of every locale and channel that has one."""
    compiler, problems = Compiler(document, shared), list[Problem]()
    for locale, channel, part in document.parts():
        try:
            compiler.add(locale, channel, part)
        except BrokenTemplate as error:
            problems += error.problems
    for rule in document.rules:
        if rule.channel not in document.source.channels():
            problems.append(Problem("this channel has no content", None, document.source_locale, rule.channel))
    if problems:
        raise BrokenTemplate(*problems)
    return compiler.compiled


def recompile(document: Document, compiled: Compiled, shared: Shared) -> Compiled:
    """A published version for the present renderer, with these layouts, phrases and brand.

    Raises BrokenTemplate if it no longer compiles, or if calls that it accepted would now be refused.
    """
    if compiled.revision == CURRENT.number and shared == compiled.shared:
        return compiled
    fresh = compile_document(document, shared)
    if added := sorted({*fresh.needs} - {*compiled.needs}):
        raise BrokenTemplate(Problem(f"it would now need `data.{'.'.join(added[0])}` in every event"))
    return fresh


def layout_document(layout: Layout, body: str = "<p></p>") -> Document:
    """The smallest document that uses a layout."""
    email = Email(subject=layout.key, body=body, format="rich", layout=layout.key)
    return Document(content={"en": Content(email=email)})


def check_layout(layout: Layout, shared: Shared) -> None:
    """Raises BrokenTemplate if the layout cannot be used by any template."""
    try:
        compile_document(layout_document(layout), shared)
    except BrokenTemplate as error:
        raise BrokenTemplate(*(replace(each, locale="", channel="") for each in error.problems)) from None


def block_document(block: Block, locale: str) -> Document:
    """The smallest document that uses a block."""
    email = Email(subject=block.key, body=f'{{{{ block("{block.key}") }}}}', format="rich")
    return Document(source_locale=locale, content={locale: Content(email=email)})


def check_block(block: Block, shared: Shared) -> None:
    """Raises BrokenTemplate if the block cannot be used by any template, in one of its locales."""
    check_cycles(block.key, shared.blocks)
    for locale in block.content:
        try:
            compile_document(block_document(block, locale), shared)
        except BrokenTemplate as error:
            raise BrokenTemplate(*(replace(each, channel="") for each in error.problems)) from None


class Compiler:
    """Compiles parts one at a time, and collects the fields they require and the shared parts they use."""

    def __init__(self, document: Document, shared: Shared) -> None:
        self.compiled = Compiled(parts={}, needs=[], revision=CURRENT.number)
        self._document, self._shared = document, shared
        self._sent_on = {rule.channel for rule in document.rules}

    def add(self, locale: str, channel: str, part: ChannelContent) -> None:
        if isinstance(part, Email):
            part = self._document.completed(part)
        elif isinstance(part, Push):
            part = part.completed(getattr(self._document.source, channel))
        with located(locale, channel, "layout"):
            layout = layout_of(part, self._shared) if isinstance(part, Email) else None
        compiled = CompiledPart(
            fields={}, sender=getattr(part, "sender", None), reply_to=getattr(part, "reply_to", None)
        )
        compiled.badge = getattr(part, "badge", None)
        for name, mailbox in (("from", compiled.sender), ("reply_to", compiled.reply_to)):
            if mailbox and has_tags(mailbox):
                with located(locale, channel, name):
                    self._note(check_mailbox(name, mailbox, self._document.secret_fields), locale, channel)
        for prefix, written in (("", part), ("digest ", part.digest)):
            if written is None:
                continue
            fields = sources_of(written)
            for name, source in fields.items():
                with located(locale, channel, prefix + name):
                    check_comments(source)
                    if (channel, name) == ("email", "body"):
                        self._note_body(source, locale)
                    else:
                        self._note(outline_of(source), locale, channel)
                        refuse_blocks(source)
            if isinstance(part, Email) and isinstance(written, EmailDigest):
                with located(locale, channel, prefix + "body"):
                    if origins := self._set_mail(fields, written, part.format, layout, locale):
                        compiled.origins[prefix + "body"] = origins
            setattr(compiled, "digest" if prefix else "fields", fields)
        self.compiled.parts.setdefault(channel, {})[locale] = compiled

    def _set_mail(
        self, fields: dict[str, str], written: EmailDigest, format: str, layout: Layout | None, locale: str
    ) -> dict[int, TagOrigin] | None:
        """Replaces the `body` among the fields with the HTML, and adds the text part."""
        mail = build_mail(written, format, layout, locale, self.compiled.shared.blocks)
        if layout:
            self.compiled.shared.layouts[layout.key] = layout
            with located(locale, "email", f"layout {layout.key}"):
                self._note(outline_of(layout.source, html=True), locale, "email")
        if format == "rich" or self.compiled.shared.blocks:
            self.compiled.shared.brand = self._shared.brand
        del fields["body"]
        fields["html"] = mail.html
        if not written.text:
            fields.pop("text", None)
        if mail.derived_text is not None:
            fields["derived_text"] = mail.derived_text
        return mail.origins

    def _note_body(self, source: str, locale: str) -> None:
        """Notes an e-mail's body with its blocks. What a block needs depends on the conditions around it."""
        outline, includer = outline_of(source, html=True), Includer(self._shared.blocks, locale)
        whole = "".join(piece.text for piece in includer.pieces(source))
        self._note(replace(outline, needs=outline_of(whole, html=True).needs), locale, "email")
        for key, text in includer.used.items():
            self.compiled.shared.blocks[key] = self._shared.blocks[key]
            with located(locale, "email", f"block {key}"):
                self._note(replace(outline_of(text, html=True), needs=set()), locale, "email")

    def _note(self, outline: Outline, locale: str, channel: str) -> None:
        if channel in self._sent_on:
            self.compiled.needs = sorted({*self.compiled.needs, *outline.needs})
        if "brand" in outline.names:
            self.compiled.shared.brand = self._shared.brand
        for call in outline.phrases:
            self.compiled.shared.phrases[call.key] = self._phrase(call, locale)

    def _phrase(self, call: PhraseCall, locale: str) -> Phrase:
        if not (phrase := self._shared.phrases.get(call.key)):
            hint = did_you_mean(call.key, self._shared.phrases)
            raise BrokenTemplate(Problem(f"there is no phrase `{call.key[:100]}`{hint}", call.line))
        wanted = phrase.placeholders(phrase.locale_for(locale)) | ({"count"} if phrase.is_plural else set())
        if lacking := sorted(wanted - call.given):
            fix = f'write `t("{call.key}", {lacking[0]}=…)`'
            raise BrokenTemplate(Problem(f"the phrase `{call.key}` needs `{lacking[0]}`; {fix}", call.line))
        return phrase
