"""The browser's API to one person's inbox, under an inbox token."""

import json
from collections.abc import Iterator
from typing import TypeVar, cast

from flask import Blueprint, Response, abort, g, request
from pydantic import BaseModel, Field, ValidationError

from dashboard.web.context import service
from dashboard.web.errors import error_response
from dashboard.web.guards import Guard, bearer_token
from pipeline.base.urls import linkable
from pipeline.inbox import reading
from pipeline.inbox.hub import STREAMS_PER_PERSON, hub_of
from pipeline.inbox.reading import Badge
from pipeline.inbox.stream import follow
from pipeline.inbox.tokens import read_token
from pipeline.models.inbox import InboxItem
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json

routes = Blueprint("inbox", __name__, url_prefix="/inbox/v1")
LAST_REVISION = 2**62
Model = TypeVar("Model", bound=BaseModel)


class _Paging(BaseModel):
    limit: int = Field(20, ge=1, le=500)
    cursor: str | None = None
    unread: bool = False


class _Seen(BaseModel):
    revision: int | None = Field(None, ge=0, le=LAST_REVISION)


def _check_token() -> None:
    # A browser's preflight carries no token, and Flask answers it without calling the view.
    if request.method != "OPTIONS":
        g.claims = read_token(service(), bearer_token())
        g.badge = _present_badge()


def _present_badge() -> Badge:
    with service().db.read() as conn:
        badge = reading.find_badge(conn, g.claims.handle) if g.claims else None
    if badge is None:
        abort(401, "This inbox token is not valid, or has expired. Get a new one from the app.")
    return badge


def _badge() -> Badge:
    """The unread count as it was when the request began."""
    return cast(Badge, g.badge)


inbox_token = Guard("inbox_token", _check_token)


@routes.after_request
def _allow_origin(response: Response) -> Response:
    allowed = {each.lower().rstrip("/") for each in service().settings.inbox_origins}
    response.vary.add("Origin")
    if request.origin and not allowed.isdisjoint(("*", request.origin)):
        response.access_control_allow_origin = request.origin
        if request.method == "OPTIONS":
            response.headers["Access-Control-Allow-Methods"] = "GET, POST, DELETE"
            response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, Last-Event-ID"
            response.access_control_max_age = 7200
    return response


def _parsed(model: type[Model], given: Json) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise Invalid.of(error) from None


def _counted(badge: Badge) -> Json:
    return {"unread": badge.unread, "revision": badge.revision}


def _shown(item: InboxItem, link_schemes: list[str]) -> Json:
    return {
        "id": item.id,
        "title": item.title,
        "body": item.body,
        "url": linkable(item.url, link_schemes),
        "created_at": item.created_at.isoformat(),
        "read_at": item.read_at and item.read_at.isoformat(),
    }


@routes.get("/count")
@inbox_token
def count() -> Json:
    return _counted(_badge())


@routes.get("/items")
@inbox_token
def items() -> Json:
    asked = _parsed(_Paging, request.args.to_dict())
    with service().db.read() as conn:
        page = reading.list_items(conn, _badge().recipient_id, asked.cursor, asked.limit, unread=asked.unread)
    shown = [_shown(item, service().settings.link_schemes) for item in page.items]
    return {"items": shown, "next": page.next, **_counted(_badge())}


@routes.post("/items/<item_id>/<any(read, unread):state>")
@inbox_token
def mark(item_id: str, state: str) -> Json:
    reading.mark(service(), _badge().recipient_id, item_id, read=state == "read")
    return _counted(_present_badge())


@routes.post("/read-all")
@inbox_token
def read_all() -> Json:
    seen = _parsed(_Seen, request.get_json()).revision
    reading.read_all(service(), _badge().recipient_id, _badge().revision if seen is None else seen)
    return _counted(_present_badge())


@routes.delete("/items/<item_id>")
@inbox_token
def delete(item_id: str) -> Json:
    reading.delete_item(service(), _badge().recipient_id, item_id)
    return _counted(_present_badge())


@routes.get("/stream")
@inbox_token
def stream() -> Response:
    after = _parsed(_Seen, {"revision": request.headers.get("Last-Event-ID") or None}).revision
    hub = hub_of(service())
    if not request.is_multithread:
        # One stream would take a whole worker.
        return error_response(429, "A server without threads opens no streams. Poll /inbox/v1/count instead.")
    watch = hub.watch(_badge().recipient_id)
    if watch is None:
        limit = f"{STREAMS_PER_PERSON} for one person and {service().settings.inbox_streams:,} in all"
        return error_response(
            429, f"No more streams can be opened: the limit is {limit}. Poll /inbox/v1/count instead."
        )
    events = _events(follow(service(), g.claims, watch, after), service().settings.link_schemes)
    response = Response(events, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
    response.call_on_close(lambda: hub.leave(watch))
    return response


def _events(news: Iterator[InboxItem | Badge | None], link_schemes: list[str]) -> Iterator[str]:
    """Runs after the view has returned, and so without the application's context."""
    for each in news:
        if each is None:
            yield ":\n\n"
        else:
            name, data = ("count", _counted(each)) if isinstance(each, Badge) else ("item", _shown(each, link_schemes))
            yield f"id: {each.revision}\nevent: {name}\ndata: {json.dumps(data)}\n\n"
