"""Writes and reads gettext PO files."""

import io
import re
from collections.abc import Iterable
from email import message_from_string

from babel.core import get_global
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser, write_po

from templates_store.base.errors import Invalid
from templates_store.documents.locales import language_tag, normal_locale
from templates_store.translations.entries import Returned, ReturnedFile, TranslationEntry, mark_of

MEDIA_TYPE = "text/x-gettext-translation"
_WHOLE_LINE = re.compile(rb'(#.*|(msg\w+(\[\d+\])?\s+)?"(?>[^"\\]|\\.)*+")?')
_LOCALE = r"([a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?)"
_IN_PROJECT = re.compile(rf"zvonek {_LOCALE}")
_IN_FILE_NAME = re.compile(rf"zvonek-{_LOCALE}(?: ?\(\d+\))?\.po")
_EXPORTED = re.compile(r"Exported: (m[0-9a-f]{12})")
_SCRIPT_MODIFIERS = {"latin": "latn", "cyrillic": "cyrl"}


class _ReturnedCatalog(Catalog):
    """Keeps the header and the entries as the file has them.

    Babel's own catalogue refuses a header for a date with seconds, and drops the second of two equal entries.
    """

    def __init__(self) -> None:
        super().__init__()
        self.header = message_from_string("")
        self.entries: list[Message] = []

    def __setitem__(self, id: object, message: Message) -> None:
        if id:
            self.entries.append(message)
            return
        self.header = message_from_string(str(message.string))
        self.mime_headers = [("Content-Type", self.header.get("Content-Type", ""))]


def write(locale: str, entries: Iterable[TranslationEntry]) -> bytes:
    # Translators' programs rewrite the Language header, and leave the project's version alone.
    catalog = Catalog(language_tag(locale).replace("-", "_"), project="Zvonek", version=locale, fuzzy=False)
    catalog.header_comment = "# Leave what is inside {{ }}, {% %} and < > as it is, except for words in quotes."
    for entry in entries:
        comments = [entry.about, f"Exported: {mark_of(entry.translation)}"]
        message = catalog.add(entry.source, entry.translation, auto_comments=comments, context=entry.id)
        # Babel takes a % for a Python placeholder, which a translator's tool would then enforce.
        message.flags = {"fuzzy"} if entry.state == "stale" else set()
    file = io.BytesIO()
    write_po(file, catalog, width=0)
    return file.getvalue()


def read(name: str, content: bytes) -> ReturnedFile:
    """Reads a PO file. A fuzzy entry has not been approved by the translator, so it counts as not translated."""
    lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
    for number, line in enumerate(lines, 1):
        # Babel cuts the first and last character off a line without looking whether they are quotes.
        if not _WHOLE_LINE.fullmatch(line.strip()):
            raise Invalid(f'{name}, line {number}: expected UTF-8 text in quotes, with \\" for a quote inside it')
    # Babel cannot read the former source of an obsolete entry.
    lines = [b"" if line.lstrip().startswith(b"#~|") else line for line in lines]
    catalog = _ReturnedCatalog()
    try:
        PoFileParser(catalog, ignore_obsolete=True, abort_invalid=True).parse(lines)
    except PoFileError as error:
        raise Invalid(f"{name}, line {error.lineno + 1}: this is not a complete PO entry") from None
    except UnicodeDecodeError as error:
        number = [line.strip() for line in lines].index(error.object) + 1
        raise Invalid(f"{name}, line {number}: this is not {error.encoding} text. Save the file as UTF-8") from None
    except (ValueError, LookupError):
        raise Invalid(f"{name}, line 1: the header's character set cannot be read") from None
    exported = _IN_PROJECT.fullmatch(normal_locale(catalog.header.get("Project-Id-Version", "")))
    exported = exported or _IN_FILE_NAME.search(normal_locale(name))
    locale = _target_locale(exported[1] if exported else "", catalog.header.get("Language", ""))
    if not locale:
        raise Invalid(f"{name}, line 1: the header names no Language. Start from a file exported here")
    return ReturnedFile(name, locale, [_returned(each) for each in catalog.entries])


def _returned(message: Message) -> Returned:
    translation = "" if message.fuzzy else str(message.string)
    marks = _EXPORTED.findall(" ".join(message.auto_comments)) or [""]
    return Returned(f"line {message.lineno}", message.context or "", str(message.id), translation, marks[-1])


def _target_locale(exported: str, header: str) -> str:
    """Returns the exported locale, unless the header names another language, script or region.

    A program that only adds or drops a region (`cs_CZ` for `cs`) must not take the texts away from their readers.
    """
    code, _, modifier = normal_locale(header).partition("@")
    language, *rest = code.partition(".")[0].split("-")
    stated = "-".join(filter(None, (language, _SCRIPT_MODIFIERS.get(modifier), *rest)))
    if not (exported and stated):
        return exported or stated
    fewer, more = sorted((each.split("-") for each in (exported, stated)), key=len)
    agree = fewer[0] == more[0] and set(fewer[1:]) <= set(more[1:]) and _script(exported) == _script(stated)
    return exported if agree else stated


def _script(locale: str) -> str:
    likely, parts = get_global("likely_subtags"), language_tag(locale).split("-")
    parts += likely.get("_".join(parts), likely.get(parts[0], "")).split("_")
    return next((part for part in parts if len(part) == 4), "")
