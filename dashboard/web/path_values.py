"""Lets any id or key stand in a path of the API, even one such as `team/members` that ends like another route."""

import re
from typing import Any
from urllib.parse import unquote

from flask import Flask, Request
from werkzeug.routing import PathConverter

_ENCODED_SLASH = re.compile("%2f", re.IGNORECASE)
# Stands for it while routes are matched. No decoded path can hold a lone surrogate.
_SLASH = "\ud800"


class _AnyText(PathConverter):
    """Werkzeug's own stops at a line break."""

    regex = "(?s:[^/].*?)"
    part_isolating = False


def path_to_match(request: Request) -> str | None:
    """The path with each `%2F` kept apart from a `/`. WSGI decodes both alike, but servers pass on the original."""
    sent = (request.environ.get("RAW_URI") or request.environ.get("REQUEST_URI", "")).partition("?")[0]
    if not (_ENCODED_SLASH.search(sent) and request.path.startswith("/api/")):
        return None
    marked = _SLASH.join(map(unquote, _ENCODED_SLASH.split(sent)))[-len(request.path) :]
    return marked if marked.replace(_SLASH, "/") == request.path else None


def register(app: Flask) -> None:
    """Call it before any route is added."""
    app.url_map.converters["path"] = _AnyText
    app.url_value_preprocessor(_restore_slashes)


def _restore_slashes(endpoint: str | None, values: dict[str, Any] | None) -> None:
    if values:
        values.update({name: each.replace(_SLASH, "/") for name, each in values.items() if isinstance(each, str)})
