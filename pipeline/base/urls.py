"""Which URLs may become links in the inbox and in a push notification."""

from collections.abc import Collection
from urllib.parse import urlsplit


def linkable(url: str | None, own_schemes: Collection[str] = ()) -> str | None:
    """Returns the URL if it is http(s), relative, or has one of the app's own schemes."""
    return url if url and _scheme(url) in ("", "http", "https", *own_schemes) else None


def why_not_linkable(url: str) -> str:
    scheme = _scheme(url)
    why = f"`{scheme[:40]}` is not among the app's schemes in ZVONEK_LINK_SCHEMES" if scheme else "it is malformed"
    return f"the link will be left out: {why}"


def _scheme(url: str) -> str | None:
    """None for a malformed URL. `urlsplit` ignores the same blanks and controls as a browser."""
    try:
        return urlsplit(url).scheme
    except ValueError:
        return None
