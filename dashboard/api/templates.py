from apiflask import APIBlueprint
from pydantic import Field

from dashboard.api.common import Input, Output, scope
from dashboard.context import actor, service
from pipeline import publishing
from templates_store.document import Document
from templates_store.drafts import get_template
from templates_store.orm import Json

api = APIBlueprint("templates_api", __name__, tag="Templates")


class Publication(Input):
    note: str = Field("", max_length=1000)


class Published(Output):
    version: int


@api.put("/templates/<key>")
@scope(api, "manage")
@api.input(Document, arg_name="document")
def write_template(key: str, document: Document) -> Json:
    """Save a template's draft

    Live mail is untouched, and a draft with broken Jinja is saved all the same.
    """
    publishing.save(service(), key, document, actor())
    return document.stored()


@api.get("/templates/<key>")
@scope(api, "read")
def read_template(key: str) -> Json:
    """Read a template's draft"""
    with service().db.read() as conn:
        return get_template(conn, key).draft


@api.post("/templates/<key>/publish")
@scope(api, "manage")
@api.input(Publication, arg_name="body")
@api.output(Published)
def publish_template(key: str, body: Publication) -> Published:
    """Check the draft and make it live"""
    return Published(version=publishing.publish(service(), key, actor(), as_admin=True, note=body.note))
