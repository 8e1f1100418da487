"""Gives a rendered e-mail its pixel, and sends its marked links through our redirect."""

import re
from collections.abc import Callable
from functools import lru_cache
from string import punctuation
from urllib.parse import quote

from pipeline.base.tracking_urls import packed_link
from templates_store.rendering.written_links import AFTER_MARK, MARK, address_in

# Its tracking URL must fit the 4,094 bytes that gunicorn allows a request's first line.
LONGEST_TARGET = 2500
_WEB_ADDRESS = re.compile(r"https?://[^/\\?#]", re.IGNORECASE)
# Anybody's unsubscribe link, and our preference and mute links by their signature. Each may be in a URL's query.
_REFUSAL = re.compile(r"unsubscribe|(?:preferences|mute)(?:/|%2f)[\w~.%-]*\.[\w-]{43}")
# How far from the end `</body>` is looked for. A pixel that comes after it is loaded all the same.
_ENDING = 1000
_PIXEL = '<img src="{}" width="1" height="1" alt="" style="display:block;width:1px;height:1px;border:0">'

Place = tuple[str, int, str]
"""Where a link was written: the template's key, the version's number and the link's id."""


def with_redirects(html: str, place_of: Callable[[str], Place], url_of: Callable[[str], str]) -> str:
    """Removes every mark. `place_of` says where the link with this mark was written, and `url_of` signs it."""
    # Splitting finds the marks several times sooner than a pattern's search would.
    pieces = html.split(MARK)
    for at in range(1, len(pieces)):
        if found := AFTER_MARK.match(piece := pieces[at]):
            mark, attribute, value = found.groups("")
            # Checked before the cache, which would keep an address of any length.
            link = 0 < len(value) <= 2 * LONGEST_TARGET and _packed(place_of(mark), value)
            pieces[at] = f'{attribute}"{url_of(link)}"{piece[found.end() :]}' if link else piece[len(mark) + 1 :]
    return "".join(pieces)


def with_pixel(html: str, url: str) -> str:
    pixel, end = _PIXEL.format(url), max(html.rfind("</body", -_ENDING), html.rfind("</BODY", -_ENDING))
    return html + pixel if end < 0 else html[:end] + pixel + html[end:]


# A link that is the same for everybody is therefore prepared once, and only signed for each message.
@lru_cache(maxsize=2048)
def _packed(place: Place, value: str) -> str | None:
    """None for an address that must be left as it is. What a header cannot hold is escaped, and nothing else."""
    target = quote(address_in(value), safe=punctuation, errors="replace")
    is_fit = _WEB_ADDRESS.match(target) and len(target) <= LONGEST_TARGET and not _REFUSAL.search(target.lower())
    return packed_link(*place, target) if is_fit else None
