"""What the condition builder asks the server: the fields that it can offer. Pages also get conditions in words."""

from flask import Blueprint, Flask, request
from sqlalchemy import Connection

from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import service
from pipeline.authoring.event_shapes import field_types, types_in
from pipeline.recipients.known_fields import known_fields
from pipeline.recipients.topics import who_fits
from templates_store.base.orm import Json
from templates_store.conditions.schema import DATA
from templates_store.conditions.sentences import describe
from templates_store.store.drafts import get_template

routes = Blueprint("conditions", __name__)


def set_up(app: Flask) -> None:
    app.register_blueprint(routes)
    app.jinja_env.filters.update(who_fits=who_fits, describe_condition=describe)


@routes.get("/admin/conditions/fields")
@guards.staff(Permission.MANAGE_TOPICS)
def fields() -> Json:
    """With a `template`, also the fields of its events and its sample, though never their values."""
    with service().db.read() as conn:
        offered = [each._asdict() for each in known_fields(conn)]
        return {"fields": offered + (_data_fields(conn, key) if (key := request.args.get("template")) else [])}


def _data_fields(conn: Connection, key: str) -> list[Json]:
    template = get_template(conn, key)
    types = types_in([template.draft.get("sample", {})]) | field_types(conn, key)
    secret = tuple(f"{name}." for name in template.secret_fields)
    return [
        {"field": DATA + path, "type": "text" if kind == "url" else kind, "values": []}
        for path, kind in sorted(types.items())
        if kind != "object" and "[]" not in path and not f"{path}.".startswith(secret)
    ]
