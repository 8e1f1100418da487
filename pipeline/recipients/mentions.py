"""Removes an erased address from free text that is not filed under the person: notes, errors and uploaded rows."""

import json
import re
from collections.abc import Collection
from typing import Any

import phonenumbers
from sqlalchemy import ColumnElement, Connection, Text, cast, false, func, inspect, or_, select, update

from pipeline.base.addresses import domain_of, parse_email
from pipeline.models.access import AuditEntry
from pipeline.models.alerts import Alert, CheckState
from pipeline.models.imports import Import, ImportChunk
from pipeline.models.incidents import PastPause
from pipeline.models.operations import Circuit, Pause, Task
from pipeline.models.recipients import RecipientChange, Topic
from pipeline.models.refusals import RefusedCall
from pipeline.models.tracking import Suppression
from templates_store.base.orm import Json

REDACTED = "[erased]"
ERASED_ROW = "was removed from this upload when the person in it was erased"

# Written by staff, or quoted from a provider or an app.
_FREE_TEXT = (
    Alert.resolution_note,
    Alert.summary,
    AuditEntry.details,
    AuditEntry.note,
    Circuit.detail,
    Import.counts,
    Import.job,
    PastPause.note,
    Pause.note,
    RecipientChange.note,
    RefusedCall.error,
    Suppression.note,
    Task.error,
    Task.state,
    Topic.condition,
    CheckState.error,
    CheckState.memory,
)
_PHONE_SEPARATORS = " \xa0-./()"
# A shorter number without its country code could as well be an amount or an order number.
_SHORTEST_NATIONAL = 7


class Mentions:
    """Finds some addresses in text, in any case and with a phone number's usual spacing."""

    def __init__(self, keys: Collection[str]) -> None:
        self._emails = [key for key in keys if "@" in key]
        self._phones = [phonenumbers.parse(key) for key in keys if "@" not in key]
        patterns = [*map(_email_pattern, self._emails), *map(_phone_pattern, self._phones)]
        self._pattern = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)

    def are_in(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def redacted(self, value: Any) -> Any:
        """Takes text, or any JSON value."""
        if isinstance(value, dict):
            return {self.redacted(name): self.redacted(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.redacted(each) for each in value]
        return self._pattern.sub(REDACTED, value) if isinstance(value, str) else value

    def may_be_in(self, column: Any) -> ColumnElement[bool]:
        """A rough test in SQL, which spares Python most rows. It passes every row that has a mention."""
        text = cast(column, Text)
        digits: ColumnElement[str] = text
        for separator in _PHONE_SEPARATORS:
            digits = func.replace(digits, separator, "", type_=Text)
        tests = or_(
            false(),
            *(text.icontains(_plain_part(key), autoescape=True) for key in self._emails),
            *(digits.contains(str(number.national_number)) for number in self._phones),
        )
        # Most notes are empty.
        return (text != "") & tests


def _plain_part(key: str) -> str:
    """The longest piece up to the `@` that SQLite can compare without case, which it does for ASCII only."""
    pieces: list[str] = re.findall(r"[\w.+@-]+", key[: key.rindex("@") + 1], re.ASCII)
    return max(pieces, key=len)


def _email_pattern(key: str) -> str:
    local, _, domain = key.rpartition("@")
    spellings = "|".join(map(re.escape, sorted({domain, domain_of(parse_email(key).text)})))
    # Neither `deva@example.com` nor `eva@example.com.au` is `eva@example.com`.
    return rf"(?<![^\W_])(?<![^\W_]\.){re.escape(local)}@(?:{spellings})(?!\.?[^\W_])"


def _phone_pattern(number: phonenumbers.PhoneNumber) -> str:
    gap, national = f"[{re.escape(_PHONE_SEPARATORS)}]*", str(number.national_number)
    country = rf"(?:(?:\+|00)?{number.country_code}{gap})" + ("?" if len(national) >= _SHORTEST_NATIONAL else "")
    return rf"(?<![^\W_]|\+){country}(?:0{gap})?{gap.join(national)}(?![^\W_])"


def redact_free_text(conn: Connection, mentions: Mentions) -> None:
    for column in _FREE_TEXT:
        primary_key = inspect(column.class_).primary_key
        suspects = select(column, *primary_key).where(mentions.may_be_in(column)).order_by(*primary_key)
        for value, *identity in conn.execute(suspects.with_for_update(key_share=True)).all():
            if (clean := mentions.redacted(value)) != value:
                this = (each == wanted for each, wanted in zip(primary_key, identity, strict=True))
                conn.execute(update(column.class_).where(*this).values({column: clean}))


def blank_uploaded_rows(conn: Connection, recipient_ids: Collection[str], mentions: Mentions) -> None:
    """Empties the rows of uploaded files that hold the person. They keep their place, and an import refuses them."""
    jobs = conn.execute(select(Import.id, Import.job).where(Import.cleared_at.is_(None)).order_by(Import.id)).all()
    columns = (ImportChunk.rows, ImportChunk.refused)
    for import_id, job in jobs:
        id_columns = [place for place, field in enumerate(job["fields"]) if field == "id"]
        ids = recipient_ids if id_columns else ()
        suspect = or_(
            *(mentions.may_be_in(column) for column in columns),
            *(cast(column, Text).contains(_as_json(each), autoescape=True) for column in columns for each in ids),
        )
        chunks = ImportChunk.import_id == import_id
        for number in conn.scalars(select(ImportChunk.number).where(chunks, suspect).order_by("number")).all():
            this = chunks & (ImportChunk.number == number)
            for stored in conn.execute(select(*columns).where(this).with_for_update()).all():
                rows, refused = (some and [_blanked(row, id_columns, ids, mentions) for row in some] for some in stored)
                conn.execute(update(ImportChunk).where(this).values(rows=rows, refused=refused))


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _blanked(row: Json, id_columns: list[int], ids: Collection[str], mentions: Mentions) -> Json:
    cells = row["cells"]
    has_their_id = any(cells[place] in ids for place in id_columns if place < len(cells))
    if has_their_id or any(map(mentions.are_in, cells)):
        return {"number": row["number"], "cells": [""] * len(cells), "problem": ERASED_ROW}
    return row
