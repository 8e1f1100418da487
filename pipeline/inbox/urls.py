"""Which URLs may become links in the bell and in a push notification."""

from urllib.parse import urlsplit


def linkable(url: str | None) -> str | None:
    """Only http(s) and relative URLs. `urlsplit` drops the blanks and control characters that a browser would."""
    try:
        return url if url and urlsplit(url).scheme in ("", "http", "https") else None
    except ValueError:
        return None
