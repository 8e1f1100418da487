"""Turns a document into what a version stores: ready Jinja sources that depend on nothing else."""

from pydantic import BaseModel

from templates_store.document import Document, Email, Notice, Sms
from templates_store.errors import BrokenTemplate, Problem
from templates_store.fields import load_field, located
from templates_store.needs import Path, needed_paths
from templates_store.plain_text import text_template

WRITTEN_FIELDS = ("subject", "preheader", "title", "body", "text", "url")


class CompiledPart(BaseModel):
    """One locale on one channel. An e-mail's fields are `subject`, `html` and `text` or `derived_text`."""

    fields: dict[str, str]
    digest: dict[str, str] | None = None
    sender: str | None = None
    reply_to: str | None = None


class Compiled(BaseModel):
    parts: dict[str, dict[str, CompiledPart]]
    """By channel, then by locale."""
    needs: list[Path]


def compile_document(document: Document) -> Compiled:
    """Raises BrokenTemplate with the first problem of every locale and channel that has one."""
    compiled = Compiled(parts={}, needs=[])
    problems: list[Problem] = []
    for locale, channel, part in document.parts():
        try:
            compiled.parts.setdefault(channel, {})[locale] = _compile_part(locale, channel, part)
        except BrokenTemplate as error:
            problems += error.problems
    for rule in document.rules:
        if rule.channel not in document.source.channels():
            problems.append(Problem("this channel has no content", None, document.source_locale, rule.channel))
    if problems:
        raise BrokenTemplate(*problems)
    used = [part for rule in document.rules for part in compiled.parts[rule.channel].values()]
    sources = {source for part in used for source in (*part.fields.values(), *(part.digest or {}).values())}
    compiled.needs = sorted(set().union(*map(needed_paths, sources)))
    return compiled


def _compile_part(locale: str, channel: str, part: Email | Sms | Notice) -> CompiledPart:
    if isinstance(part, Email) and part.format != "html":
        raise BrokenTemplate(Problem(f"the format {part.format} cannot be published", None, locale, channel, "body"))
    return CompiledPart(
        fields=_compile_fields(locale, channel, part, ""),
        digest=part.digest and _compile_fields(locale, channel, part.digest, "digest "),
        sender=getattr(part, "sender", None),
        reply_to=getattr(part, "reply_to", None),
    )


def _compile_fields(locale: str, channel: str, written: BaseModel, prefix: str) -> dict[str, str]:
    fields = {name: source for name in WRITTEN_FIELDS if (source := getattr(written, name, None)) is not None}
    for name, source in fields.items():
        with located(locale, channel, prefix + name):
            load_field(source)
    if channel == "email":
        fields["html"] = fields.pop("body")
        if not fields.get("text"):
            fields.pop("text", None)
            if (derived := text_template(fields["html"])) is not None:
                fields["derived_text"] = derived
    return fields
