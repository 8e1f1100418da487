"""The built-in digest as text that an editor can change."""

import json
import re
from collections.abc import Callable, Iterator
from html import escape

from templates_store.base.orm import Json
from templates_store.documents.content import ChannelContent, Email, Sms
from templates_store.documents.plurals import plural_examples
from templates_store.engine.tags import HiddenTags
from templates_store.rendering.digests.words import DigestWords

# The built-in digest cuts an SMS or a push to length, which a template cannot.
LISTED_BRIEFLY = 3
_STRING_OR_DATA = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])(data)\b(?!\s*=[^=])""")
_BODY = re.compile(r"((?>.*?<(?:mj-)?body\b[^<>]*>))(.*)(</(?:mj-)?body>.*)", re.DOTALL | re.IGNORECASE)
_MJML_TEXT = "<mj-section><mj-column><mj-text>{}</mj-text></mj-column></mj-section>"


def starter_digest(channel: str, part: ChannelContent, locale: str) -> Json:
    """A digest with the built-in one's words in this locale, which repeats the single message for each event."""
    words = DigestWords.for_reader(locale, locale)
    heading = _counted("digest.count", words.heading, words.locale)
    # The message's own loops and variables must not hide ours.
    item = "each_event" if re.search(r"\b(for|set)\s+event\b", part.body) else "event"
    if isinstance(part, Email):
        return {"subject": heading, "body": _mail_body(part, heading, item, words)}
    line = _for_item(": ".join(filter(None, (getattr(part, "title", ""), part.body))), item)
    listed, more = "digest.events", "digest.more"
    if channel != "inapp":
        listed, more = f"digest.events[:{LISTED_BRIEFLY}]", f"(digest.count - {LISTED_BRIEFLY})"
    ending = f"{{% if {more} > 0 %}}\n{_counted(more, words.more, words.locale)}{{% endif %}}"
    if isinstance(part, Sms):
        return {"body": f"{heading}:{{% for {item} in {listed} %}}\n{line}{{% endfor %}}{ending}"}
    lines = f"{{% for {item} in {listed} %}}{{% if not loop.first %}}\n{{% endif %}}{line}{{% endfor %}}"
    # A link or data that differs by event has no place in a digest.
    data = {name: text for name, text in (getattr(part, "data", None) or {}).items() if _for_item(text, item) == text}
    url = {"url": part.url} if part.url and _for_item(part.url, item) == part.url else {}
    return {"title": heading, "body": lines + ending, **url, **({"data": data} if data else {})}


def _mail_body(email: Email, heading: str, item: str, words: DigestWords) -> str:
    whole = _BODY.fullmatch(email.body) if email.is_whole_document else None
    start, content, end = whole.groups() if whole else ("", email.body, "")
    block = _MJML_TEXT.format if email.format == "mjml" else str
    subject = _outside_tags(email.subject, lambda text: escape(text, quote=False))
    entry = _for_item("\n".join((block(f"<hr>\n<h3>{subject}</h3>"), content.strip())), item)
    lines = [
        start,
        block(f"<h1>{heading}</h1>"),
        f"{{% for {item} in digest.events %}}\n{entry}\n{{% endfor %}}",
        "{% if digest.more %}",
        block(f"<hr>\n<p>{_counted('digest.more', words.more, words.locale)}</p>"),
        "{% endif %}",
        end,
    ]
    return "\n".join(filter(None, lines))


def _counted(number: str, phrase: Callable[[int], str], locale: str) -> str:
    """A tag that prints the phrase in the plural form that the number takes."""
    wholes = {form: int(each[-1]) for form, each in plural_examples(locale).items() if each and each[-1] % 1 == 0}
    forms = {form: phrase(count).replace(str(count), "#") for form, count in wholes.items()}
    # In some languages only fractions are `other`.
    forms.setdefault("other", [*forms.values()][-1])
    given = ", ".join(f"{form}={json.dumps(text, ensure_ascii=False)}" for form, text in forms.items())
    return f"{{{{ {number} | plural({given}) }}}}"


def _for_item(source: str, item: str) -> str:
    """Makes the tags read the loop's event in place of the message's own."""
    return "".join(
        text + _STRING_OR_DATA.sub(lambda found: f"{item}.data" if found[1] else found[0], tag)
        for text, tag in _texts_and_tags(source)
    )


def _outside_tags(source: str, change: Callable[[str], str]) -> str:
    return "".join(change(text) + tag for text, tag in _texts_and_tags(source))


def _texts_and_tags(source: str) -> Iterator[tuple[str, str]]:
    """Each text with the tag that follows it. A draft may not parse: from a tag that is never closed, all is text."""
    hidden, done = HiddenTags(source), 0
    for start, tag in zip(hidden.starts, hidden.tags, strict=True):
        yield source[done:start], tag
        done = start + len(tag)
    yield source[done:], ""
