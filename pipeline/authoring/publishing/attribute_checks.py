"""Checks the attributes that a template's conditions name against those that recipients have."""

from sqlalchemy import Connection

from pipeline.recipients.known_fields import misspelt_attributes
from templates_store.base.errors import Problem
from templates_store.conditions.schema import fields_of
from templates_store.documents.document import Document


def misspelt_in_conditions(conn: Connection, document: Document, live: Document | None) -> list[Problem]:
    """A field that the live version names too is not this change's doing."""
    known = _fields(live) if live else []
    new = [field for field in _fields(document) if field not in known]
    return [Problem(text, field="condition") for text in misspelt_attributes(conn, new)]


def _fields(document: Document) -> list[str]:
    conditions = [*(rule.condition for rule in document.rules), *(step.condition for step in document.follow_ups)]
    return fields_of([part for each in conditions for part in each or ()])
