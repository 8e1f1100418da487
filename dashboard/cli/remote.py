"""Calls another Zvonek's API for a command."""

import json
import re
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import click

from templates_store.base.orm import Json

TIMEOUT_SECONDS = 300
"""For each wait on the network. An import is answered only once every template has been checked."""


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would take the key to wherever it points."""

    def redirect_request(self, *_: Any) -> None:
        return None


def call(url: str, key: str | None, path: str, body: Json | None, most_bytes: int) -> Json:
    """GET, or POST if there is a body. `most_bytes` limits both the request and the answer."""
    base, data = _checked_url(url), None if body is None else json.dumps(body, ensure_ascii=False).encode()
    if not re.fullmatch(r"[!-~]+", key := (key or "").strip()):
        raise click.UsageError("--url needs an API key. Put it in the environment as ZVONEK_KEY.")
    limit = f"the limit of {most_bytes // 2**20} MB"
    if data and len(data) > most_bytes:
        raise click.ClickException(f"The files and their images are over {limit} for one call. Send them in parts.")
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json", "Accept": "application/json"}
    try:
        request = Request(f"{base}/api/v1{path}", data, headers)
        with build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as answer:
            content = answer.read(most_bytes + 1)
    except HTTPError as refusal:
        with refusal:
            raise click.ClickException(_refusal(base, refusal)) from None
    except (OSError, HTTPException, ValueError) as error:
        # The library wraps what goes wrong before the request is sent, and gives it a `reason`.
        unsure = " It may have been done all the same." if data and not hasattr(error, "reason") else ""
        raise click.ClickException(f"No answer from {base}: {getattr(error, 'reason', error)}.{unsure}") from None
    if len(content) > most_bytes:
        raise click.ClickException(f"The answer from {base} is over {limit}.")
    if (found := _object(content)) is None:
        raise click.ClickException(f"The answer from {base} is not Zvonek's. Check --url.")
    return found


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query or parts.fragment:
        raise click.UsageError("Write --url like https://notify.example.com.")
    return url.rstrip("/").removesuffix("/api/v1")


def _refusal(base: str, refusal: HTTPError) -> str:
    if 300 <= refusal.code < 400:
        return f"{base} redirects to {refusal.headers.get('Location')!r}, which is not followed. Give the final --url."
    if refusal.code in (404, 405):
        return f"{base} has no such route. Check --url, and that it runs this release of Zvonek."
    if refusal.code == 401:
        return f"{base} does not know this API key."
    with suppress(OSError, HTTPException):
        if isinstance(message := (_object(refusal.read(2**20)) or {}).get("message"), str):
            return message
    unsure = " It may have been done all the same." if refusal.code in (502, 504) else ""
    return f"{base} answered {refusal.code} {refusal.reason}.{unsure}"


def _object(content: bytes) -> Json | None:
    try:
        found = json.loads(content)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None
