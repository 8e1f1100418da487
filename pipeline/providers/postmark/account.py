"""Reads the set-up of our server at Postmark. Nothing here sends a mail."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pipeline.providers.event_fields import text_at, value_at
from pipeline.providers.http import NoResponse
from pipeline.providers.postmark.api import PostmarkApi, failure
from pipeline.providers.postmark.settings import PostmarkSettings
from pipeline.providers.protocol import AccountIssue, SendResult

SERVER = "/server"


def probe(api: PostmarkApi, settings: PostmarkSettings) -> SendResult:
    for path in filter(None, (SERVER, _stream_path(settings))):
        try:
            response = api.request("GET", path)
        except NoResponse as error:
            return error.result
        if response.status != 200:
            return failure(response)
        if value_at(response.json(), "ArchivedAt"):
            return SendResult("denied", "The stream in ZVONEK_POSTMARK_BULK_STREAM is archived")
    return SendResult("accepted")


def issues(api: PostmarkApi, settings: PostmarkSettings) -> Iterator[AccountIssue]:
    server = _read(api, SERVER)
    if text_at(server, "DeliveryType") == "Sandbox":
        what = "This is a sandbox server at Postmark: it reports mail as delivered, and delivers none."
        yield AccountIssue("problem", what, "Put a live server's token in ZVONEK_POSTMARK_TOKEN.")
    if value_at(server, "TrackOpens") is True:
        what = "Postmark tracks the opens of every mail, also where a template turns that off."
        yield AccountIssue(
            "problem", what, "Turn open tracking off in the server's settings. Zvonek asks for it by mail."
        )
    if not (path := _stream_path(settings)):
        what = "Broadcasts go through Postmark's transactional stream, which its terms do not allow."
        yield AccountIssue("note", what, "Set ZVONEK_POSTMARK_BULK_STREAM to a broadcast stream's ID.")
    elif text_at(_read(api, path), "SubscriptionManagementConfiguration", "UnsubscribeHandlingType") == "Postmark":
        what = "Postmark adds its own unsubscribe link to bulk mail. Whoever uses it then gets only mandatory mail."
        yield AccountIssue("note", what, "In the stream's settings, choose to manage unsubscribes on your own.")


def _stream_path(settings: PostmarkSettings) -> str | None:
    return settings.postmark_bulk_stream and f"/message-streams/{settings.postmark_bulk_stream}"


def _read(api: PostmarkApi, path: str) -> Any:
    with suppress(NoResponse):
        return api.request("GET", path).json()
    return None
