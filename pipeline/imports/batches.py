"""Reads a batch of rows and counts the outcomes, for both the import command and the import screen."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection

from pipeline.imports.columns import title
from pipeline.imports.job import ImportJob, RowResult
from pipeline.imports.people import PeopleBatch
from pipeline.imports.records import Row
from pipeline.imports.suppressions import SuppressionBatch
from pipeline.recipients.topics import refuse_segment
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action

OUTCOMES = ("new", "changed", "unchanged", "refused")


def read_batch(job: ImportJob, rows: Sequence[Row]) -> PeopleBatch | SuppressionBatch:
    """Parses rows into a batch. Call it outside a transaction, then call the batch's `preview` or `apply` once."""
    return PeopleBatch(job, rows) if job.kind == "recipients" else SuppressionBatch(job, rows)


class ImportCounts:
    def __init__(self, job: ImportJob, counts: Mapping[str, int] | None = None, *, previewing: bool) -> None:
        self.counts = Counter(counts or {})
        self._job = job
        # A preview stores nothing, so by itself it would count as new again a person who comes twice.
        self._announced: set[int] | None = set() if previewing else None

    def add(self, results: Iterable[RowResult]) -> list[int]:
        """Returns the numbers of the rows whose address another recipient has too."""
        twins = []
        for result in results:
            outcome, marks = result.outcome, set(result.also)
            if outcome == "new" and self._announced is not None:
                values = self._job.values(result.row)
                address = values.get("email", "").lower()
                person = hash(values.get("id") or address or values.get("phone"))
                if person in self._announced:
                    outcome = "unchanged"
                elif address and hash(address) in self._announced:
                    marks.add("twin")
                self._announced.update((person, hash(address)))
            self.counts.update((outcome, *marks))
            twins += [result.row.number] if "twin" in marks else []
        return twins

    def __str__(self) -> str:
        return ", ".join(f"{self.counts[outcome]:,} {outcome}" for outcome in OUTCOMES)


def record_import(conn: Connection, job: ImportJob, size: int) -> None:
    """Audits an import. Call it before the first row, so that an interrupted import is on record too."""
    refuse_segment(conn, job.topic)
    answers = []
    for index, meanings in job.answers.items():
        said = ", ".join(f"“{value}” {answer.replace('_', ' ')}" for value, answer in meanings.items())
        answers.append(f"under {title(job.header, int(index))}: {said}")
    merging = "recipients who share an address" if job.merges_twins_without_id or job.merged_rows else None
    action = Action.RECIPIENTS_IMPORTED if job.kind == "recipients" else Action.SUPPRESSIONS_IMPORTED
    audit.record(
        conn, job.actor, action, job.file_name, rows=size, topic=job.topic, answers="; ".join(answers), merging=merging
    )
