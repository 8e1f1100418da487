"""Imports a batch of rows as suppressions."""

import re
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from pipeline.base import clock
from pipeline.base.addresses import parse_address, parse_phone
from pipeline.imports.columns import slug
from pipeline.imports.consent_words import REASON_BY_WORD
from pipeline.imports.dates import moment
from pipeline.imports.job import BadRow, ImportJob, RowResult, bare_email
from pipeline.imports.records import Row
from pipeline.imports.standing import stated_evidence
from pipeline.models.tracking import Suppression
from pipeline.providers.bounce_codes import bounce_kind
from pipeline.recipients.suppressions import Evidence, Reason, histories, is_news, last_lift, suppress_all

_SERVER_REPLY = re.compile(r"\s*([45]\d\d|[45]\.\d+\.\d+)\b")
_IN_A_FILE_NAME: dict[str, Reason] = {
    "unsubscribe": "opt_out",
    "bounce": "hard_bounce",
    "invalid": "hard_bounce",
    "spam_report": "complaint",
}
NOT_DEAD = "is a block or a passing failure, not a dead address. To suppress it anyway, choose a reason for the file"


class SuppressionBatch:
    def __init__(self, job: ImportJob, rows: Sequence[Row]) -> None:
        self._job, self._rows = job, rows
        self._read: dict[int, tuple[str, Evidence] | str] = {}
        for row in rows:
            try:
                self._read[row.number] = _key(job, row), _evidence(job, row)
            except BadRow as problem:
                self._read[row.number] = str(problem)
        self._news: list[tuple[str, Evidence]] = []

    def preview(self, conn: Connection) -> list[RowResult]:
        stored = histories(conn, (read[0] for read in self._read.values() if not isinstance(read, str)))
        reasons = {key: {each.reason for each in history if each.active} for key, history in stored.items()}
        return [self._result(row, stored, reasons) for row in self._rows]

    def apply(self, conn: Connection, before_insert: Callable[[], None] | None = None) -> list[RowResult]:
        results = self.preview(conn)
        if before_insert:
            before_insert()
        suppress_all(conn, self._news)
        return results

    def _result(self, row: Row, stored: dict[str, list[Suppression]], reasons: dict[str, set[str]]) -> RowResult:
        read = self._read[row.number]
        if isinstance(read, str):
            return RowResult(row, "refused", read)
        key, evidence = read
        if evidence.reason in reasons[key]:
            return RowResult(row, "unchanged")
        was_lifted = last_lift(each for each in stored[key] if each.reason == evidence.reason)
        if was_lifted and (written := _unclear_date(self._job, row)):
            return RowResult(
                row, "refused", f"date: {written!r} may be before its lift or after. Write it like 2026-01-31"
            )
        if not is_news(evidence, stored[key]):
            return RowResult(row, "unchanged", "lifted since")
        result = RowResult(row, "changed", "reason") if reasons[key] else RowResult(row, "new")
        reasons[key].add(evidence.reason)
        self._news.append(read)
        return result


def _key(job: ImportJob, row: Row) -> str:
    if row.problem:
        raise BadRow(row.problem)
    values = job.values(row)
    # A list of e-mail opt-outs that happens to have a phone column says nothing about SMS.
    if "email" in values:
        address = parse_address(bare_email(values["email"]))
    elif "phone" in values:
        address = parse_phone(job.phone(values["phone"]))
    else:
        raise BadRow("has no address")
    if address.key is None:
        raise BadRow(address.problem)
    return address.key


def _evidence(job: ImportJob, row: Row) -> Evidence:
    values = job.values(row)
    words = values.get("reason", "")
    named = "manual" if slug(words) == "manual" else REASON_BY_WORD.get(slug(words))
    stated = stated_evidence(job, row)
    reason = named or (stated and stated.reason) or job.reason or _implied_reason(job, row, words)
    note = " ".join(filter(None, ("" if named else words, values.get("note")))) or f"Imported from {job.file_name}"
    # A date that we cannot read is no reason to go on mailing an address.
    if written := _unclear_date(job, row):
        note = f"{note[:900]} (dated {written})"
    return Evidence(reason, moment(values.get("date", "")) or clock.now(), job.actor, note[:1000])


def _unclear_date(job: ImportJob, row: Row) -> str:
    written = job.values(row).get("date", "")
    return "" if moment(written) else written[:40]


def _implied_reason(job: ImportJob, row: Row, words: str) -> Reason:
    """Infers the reason from the file's name and the server's reply.

    Refuses a block, which is not about the address.
    """
    name = slug(job.file_name)
    if listed := next((reason for word, reason in _IN_A_FILE_NAME.items() if word in name), None):
        return listed
    reply = f"{dict(zip(job.slugs, row.cells, strict=False)).get('status', '')} {words}"
    if name.startswith("suppression_blocks"):
        raise BadRow(NOT_DEAD)
    if not _SERVER_REPLY.match(reply):
        return "complaint" if set(job.slugs) == {"email", "created", "ip"} else "manual"
    if bounce_kind(reply, "hard_bounce") != "hard_bounce":
        raise BadRow(NOT_DEAD)
    return "hard_bounce"
