"""Builds a push notification's payload, and shortens it to fit."""

import json
import unicodedata
from bisect import bisect_right
from collections.abc import Collection

from pipeline.base.ids import new_id
from pipeline.base.settings import Settings
from pipeline.base.urls import linkable, why_not_linkable
from pipeline.providers.protocol import OutboundMessage, SendResult
from pipeline.providers.spec import Arrival
from templates_store.base.orm import Json
from templates_store.documents.content import DATA_BYTES, push_data, push_data_bytes

# Both take about 4,000 bytes, less their own wrapping, and some services take less than they should.
PAYLOAD_BYTES = 3000
TITLE_BYTES = 500
URL_BYTES = 2000
LONGEST_LIFE_SECONDS = 28 * 86400
ELLIPSIS = "…"
JOINER = "\u200d"


def encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def payload_of(message: OutboundMessage, link_schemes: Collection[str] = ()) -> Json:
    """The payload: `id`, `title`, `body`, and maybe `url`, `data` and `badge`.

    Texts are shortened to fit, and a link is whole or left out. Ask `refusal_of` first, since data is never cut.
    """
    return _fitted(message.id, message.fields, link_schemes, message.badge)


def refusal_of(fields: dict[str, str]) -> SendResult | None:
    """An app may do the wrong thing with a part of its data, so a push with too much is not sent."""
    if (size := push_data_bytes(fields)) > DATA_BYTES:
        return SendResult("rejected", f"Its data has {size:,} bytes, and a push has room for {DATA_BYTES:,}.")
    return None


def push_arrival(settings: Settings, fields: dict[str, str]) -> Arrival:
    if refusal := refusal_of(fields):
        return Arrival(fields, {"data": f"this push would not be sent. {refusal.detail.removesuffix('.')}"})
    payload, warnings = _fitted(new_id("msg"), fields, settings.link_schemes), {}
    for name in ("title", "body"):
        if payload[name] != fields.get(name, ""):
            length = len(payload[name]) - 1
            warnings[name] = f"the {name} is too long for push, and will be cut after {length:,} characters"
    if (url := fields.get("url")) and "url" not in payload:
        too_long = f"the link will be left out: with any data, it must fit in {URL_BYTES:,} bytes"
        warnings["url"] = too_long if linkable(url, settings.link_schemes) else why_not_linkable(url)
    return Arrival(fields | {name: payload.get(name, "") for name in ("title", "body", "url")}, warnings)


def _fitted(message_id: str, fields: dict[str, str], link_schemes: Collection[str], badge: int | None = None) -> Json:
    payload: Json = {"id": message_id, "title": fields["title"], "body": fields.get("body", "")}
    room = URL_BYTES
    if data := push_data(fields):
        payload["data"], room = data, room - len(encoded(data))
    if (url := linkable(fields.get("url"), link_schemes)) and len(encoded(url)) <= room:
        payload["url"] = url
    if len(encoded(payload)) > PAYLOAD_BYTES:
        payload["title"] = _shortened(payload["title"], TITLE_BYTES)
        payload["body"] = _shortened(payload["body"], PAYLOAD_BYTES - len(encoded(payload | {"body": ""})))
    # Last, so that the text is cut alike whatever the number.
    return payload if badge is None else payload | {"badge": badge}


def _shortened(text: str, room: int) -> str:
    if len(encoded(text)) <= room:
        return text
    end = bisect_right(range(1, room), room, key=lambda length: len(encoded(text[:length] + ELLIPSIS)))
    # An accent or a part of an emoji stays with its character.
    while end and (unicodedata.category(text[end]) in ("Mn", "Mc", "Me", "Sk") or JOINER in text[end - 1 : end + 1]):
        end -= 1
    return text[:end] + ELLIPSIS
