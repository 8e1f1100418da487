"""Records which messages could report an open or a click, machines' clicks, and the link of a click.

Before this, only SendGrid counted opens and clicks. A message is taken to have been able to report one if SendGrid
carried it while a version that asked for it was live, from the first report that SendGrid ever made; or if it did
report one. That is decided by the rollups' five-minute buckets, which outlive the messages.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")
BUCKET = timedelta(minutes=5)
NEVER = datetime.fromisoformat("9999-01-01")
PLACE = ("template_key", "channel", "provider", "domain")
Period = tuple[datetime, datetime]


def _counters(name: str) -> Any:
    columns: Iterator[Any] = map(sa.column, (*PLACE, "measure", "count"))
    return sa.table(name, sa.column("bucket", sa.DateTime()), *columns)


DELTAS = _counters("rollup_deltas")
COUNTED = sa.union_all(sa.select(_counters("domain_rollups")), sa.select(DELTAS)).subquery()
MESSAGES = sa.table(
    "messages",
    sa.column("dated_at", sa.DateTime()),
    *(sa.column(name, sa.Text()) for name in ("template_key", "provider")),
    *map(sa.column, ("opened_at", "clicked_at", "tracks_opens", "tracks_clicks")),
)
VERSIONS = sa.table(
    "versions",
    *map(sa.column, ("template_key", "number")),
    sa.column("document", sa.JSON()),
    sa.column("published_at", sa.DateTime()),
)


def upgrade() -> None:
    op.add_column("messages", sa.Column("tracks_opens", sa.Boolean(), nullable=True))
    op.add_column("messages", sa.Column("tracks_clicks", sa.Boolean(), nullable=True))
    op.add_column("messages", sa.Column("machine_clicked_at", sa.DateTime(), nullable=True))
    op.add_column("receipts", sa.Column("link", sa.Text(), nullable=True))
    op.add_column("receipts", sa.Column("template_key", KEY, nullable=True))
    linked = sa.text("link IS NOT NULL")
    op.create_index(
        "ix_receipts_link", "receipts", ["template_key", "at"], sqlite_where=linked, postgresql_where=linked
    )
    reports = sa.or_(
        COUNTED.c.measure.in_(("delivered", "opened", "machine_opened", "clicked")), COUNTED.c.measure.like("bounced%")
    )
    first = op.get_bind().scalar(
        sa.select(sa.func.min(COUNTED.c.bucket)).where(COUNTED.c.provider == "sendgrid", reports)
    )
    flags = {}
    for switch, mark in (("opens", "opened"), ("clicks", "clicked")):
        flag, periods = f"tracks_{switch}", _periods(switch, first) if first else {}
        flags[flag] = _was_asked(MESSAGES, MESSAGES.c.dated_at, periods) | MESSAGES.c[f"{mark}_at"].is_not(None)
        _count(flag, mark, _was_asked(COUNTED, COUNTED.c.bucket, periods))
    _flag(flags, are_many=first is not None)


def _periods(switch: str, first: datetime) -> dict[tuple[Period, ...], list[str]]:
    """When SendGrid was asked to count this, and for which templates. A part of a bucket counts as all of it."""
    periods: dict[str, list[Period]] = {}
    for key, is_on, since, until in _live_spans(switch):
        # Nothing was sent before a template's first version, so most templates can share one period.
        since = max(_floor(since), first) if key in periods else first
        own, until = periods.setdefault(key, []), _floor(until) + BUCKET if until else NEVER
        if is_on:
            own.append((own.pop()[0] if own and own[-1][1] >= since else since, until))
    templates = defaultdict(list)
    for key, own in periods.items():
        templates[tuple(own)].append(key)
    return templates


def _live_spans(switch: str) -> Iterator[tuple[str, bool, datetime, datetime | None]]:
    document, secret = VERSIONS.c.document, set()
    following = sa.func.lead(VERSIONS.c.published_at, type_=sa.DateTime())
    until = following.over(partition_by=VERSIONS.c.template_key, order_by=VERSIONS.c.number)
    facts = sa.select(
        VERSIONS.c.template_key, document["tracking"], document["secret_fields"], VERSIONS.c.published_at, until
    )
    for key, tracking, secrets, *span in op.get_bind().execute(facts.order_by(VERSIONS.c.number)).all():
        if secrets:
            secret.add(key)
        is_on = (tracking or {}).get(switch, switch == "opens") and not (switch == "clicks" and key in secret)
        yield key, is_on, span[0], span[1]


def _floor(moment: datetime) -> datetime:
    return moment.replace(minute=moment.minute - moment.minute % 5, second=0, microsecond=0)


def _was_asked(table: Any, time: Any, templates: dict[tuple[Period, ...], list[str]]) -> Any:
    cases = [
        (table.c.template_key.in_(keys), sa.or_(*(sa.and_(time >= since, time < until) for since, until in periods)))
        for periods, keys in templates.items()
        if periods
    ]
    return sa.and_(table.c.provider == "sendgrid", sa.case(*cases, else_=sa.false())) if cases else sa.false()


def _count(flag: str, mark: str, asked: Any) -> None:
    measure = COUNTED.c.measure
    is_taken = measure.in_(("sent", "delivered")) | measure.like("bounced%")
    place = [COUNTED.c[name] for name in ("bucket", *PLACE)]
    sums = sa.select(*place, sa.literal(flag), sa.func.sum(COUNTED.c["count"])).group_by(*place)
    sums = sums.where((asked & is_taken) | (~asked & (measure == mark)))
    op.get_bind().execute(DELTAS.insert().from_select(["bucket", *PLACE, "measure", "count"], sums))


def _flag(flags: dict[str, Any], *, are_many: bool) -> None:
    conn, values = op.get_bind(), {flag: sa.case((could, sa.true())) for flag, could in flags.items()}
    if conn.dialect.name != "postgresql" or not are_many:
        conn.execute(MESSAGES.update().where(sa.or_(*flags.values())).values(values))
        return
    # An UPDATE of most rows would leave the table and all its indexes twice as large. This writes them afresh.
    as_sql: dict[str, Any] = {"dialect": conn.dialect, "compile_kwargs": {"literal_binds": True}}
    changes = (f"ALTER {flag} TYPE boolean USING {value.compile(**as_sql)}" for flag, value in values.items())
    conn.exec_driver_sql(f"ALTER TABLE messages {', '.join(changes)}")
