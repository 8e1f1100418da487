"""Entries as a gettext PO file."""

import io
import re
from collections.abc import Iterable

from babel.messages import Catalog
from babel.messages.pofile import PoFileError, read_po, write_po

from templates_store.errors import Invalid
from templates_store.locales import language_tag
from templates_store.translations.entries import Entry, Returned, ReturnedFile

MEDIA_TYPE = "text/x-gettext-translation"
_WHOLE_LINE = re.compile(rb'(#.*|(msg\w+(\[\d+\])?\s+)?"([^"\\]|\\.)*+")?')


def write(locale: str, entries: Iterable[Entry]) -> bytes:
    catalog = Catalog(language_tag(locale).replace("-", "_"), project="Zvonek", version="1", fuzzy=False)
    catalog.header_comment = "# Leave what is inside {{ }}, {% %} and < > as it is, except for words in quotes."
    for entry in entries:
        message = catalog.add(entry.source, entry.translation, auto_comments=[entry.about], context=entry.id)
        # Babel takes a % for a Python placeholder, which a translator's tool would then enforce.
        message.flags = {"fuzzy"} if entry.state == "stale" else set()
    file = io.BytesIO()
    write_po(file, catalog, width=0)
    return file.getvalue()


def read(name: str, content: bytes) -> ReturnedFile:
    """A fuzzy entry is one that the translator has not approved, so it counts as not translated."""
    lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
    for number, line in enumerate(lines, 1):
        # Babel cuts the first and last character off a line without looking whether they are quotes.
        if not _WHOLE_LINE.fullmatch(line.strip()):
            raise Invalid(f'{name}, line {number}: expected UTF-8 text in quotes, with \\" for a quote inside it')
    try:
        catalog = read_po(lines, ignore_obsolete=True, abort_invalid=True)
    except PoFileError as error:
        raise Invalid(f"{name}, line {error.lineno + 1}: this is not a complete PO entry") from None
    except UnicodeDecodeError as error:
        number = [line.strip() for line in lines].index(error.object) + 1
        raise Invalid(f"{name}, line {number}: this is not {error.encoding} text. Save the file as UTF-8") from None
    except (ValueError, LookupError):
        raise Invalid(f"{name}, line 1: the header's language, character set or date cannot be read") from None
    if not catalog.locale_identifier:
        raise Invalid(f"{name}, line 1: the header names no Language. Start from a file exported here")
    entries = [
        Returned(f"line {each.lineno}", each.context or "", str(each.id), "" if each.fuzzy else str(each.string))
        for each in catalog
        if each.id
    ]
    return ReturnedFile(name, catalog.locale_identifier, entries)
