"""The period and filters of a chart page, read from its URL."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from typing import Self

from flask import request, url_for
from sqlalchemy import Connection, select

from dashboard.admin.brand_names import brand_names
from dashboard.admin.monitor.charts.measures import Measure
from dashboard.admin.periods import BUCKET, PERIODS, Period, PeriodForm, period_from
from dashboard.staff.roles import Permission
from dashboard.web import wording
from dashboard.web.context import member, service
from pipeline.base import clock
from pipeline.messages.rollups import Selection, counters
from templates_store.base.errors import Invalid

FILTERS = ("template", "brand", "channel", "provider")
OF_THE_PERIOD = ("period", "since", "until", "zone")


@dataclass(frozen=True)
class View:
    period: Period
    filters: dict[str, str]
    period_form: PeriodForm
    query: dict[str, str]
    """The query arguments that give this view again."""
    kept_since: datetime | None = None
    """Set if the period counts messages from before this time, which may have been deleted."""

    @classmethod
    def from_query(cls, default_period: str = "14d") -> Self:
        """The view asked for. If that cannot be, the default period, with the refusal in `period_form`."""
        refused, filters = PeriodForm(typed=request.args), dict[str, str]()
        with refused.catching():
            filters = _filters()
            return cls.checked(default_period)
        refused.was_sent_back = True
        return cls(period_from({}, member().zone, default_period), filters, refused, filters)

    @classmethod
    def checked(cls, default_period: str = "14d") -> Self:
        period, filters = period_from(request.args, member().zone, default_period), _filters()
        shown = {"since": period.local(period.since), "until": period.local(period.until), "zone": period.zone.key}
        query = {name: value for name in OF_THE_PERIOD if (value := request.args.get(name))}
        return cls(period, filters, PeriodForm(values=shown), query | filters)

    def minding_the_purge(self, conn: Connection) -> Self:
        """This view, with no links to numbers whose messages the list can no longer show."""
        now, retention = clock.now(), service().settings.retention
        if now - self.period.since <= retention:
            return self
        older = replace(self.selection, until=min(now - retention + BUCKET, self.period.until))
        counted = conn.scalar(select(counters(older).c.bucket).limit(1))
        return replace(self, kept_since=now - retention) if counted else self

    @property
    def status(self) -> int:
        return 422 if self.period_form.was_sent_back else 200

    @property
    def selection(self) -> Selection:
        return Selection(self.period.since, self.period.until).narrowed(self.filters)

    @property
    def choices(self) -> dict[str, dict[str, str]]:
        """The options of the filter form."""
        in_use = {each.name for providers in service().providers.values() for each in providers}
        in_use |= {"inbox", self.filters.get("provider", "")}
        return {
            "period": {key: label for key, (label, _, _) in PERIODS.items()},
            "brand": brand_names(self.filters.get("brand")),
            "provider": {key: name for key, name in wording.PROVIDERS.items() if key in in_use},
        }

    def listing(self, measure: Measure, **narrowed: str) -> str | None:
        """The URL of the messages that a measure counts, with no period. None if the reader may not see people."""
        if not measure.query or not member().may(Permission.SEE_PEOPLE):
            return None
        return url_for("messages.index", **{**self.filters, **measure.query, **narrowed})  # type: ignore[arg-type]

    def link(self, measure: Measure, **narrowed: str) -> str | None:
        listing = self.listing(measure, **narrowed)
        return listing + between(self.period.since, self.period.until) if listing and not self.kept_since else None

    def step_queries(self) -> list[str | None]:
        """The query arguments that narrow a `listing` to each step. None for a step from before `kept_since`."""
        steps = pairwise(self.period.edges)
        return [None if self.kept_since and start < self.kept_since else between(start, end) for start, end in steps]


def _filters() -> dict[str, str]:
    filters = {name: value for name in FILTERS if (value := request.args.get(name, "").strip())}
    for name, known in (("channel", wording.CHANNELS), ("provider", wording.PROVIDERS)):
        if name in filters and filters[name] not in known:
            raise Invalid.field(name, f"choose one of {', '.join(known)}")
    return filters


def between(since: datetime, until: datetime) -> str:
    return f"&since={since:%Y-%m-%dT%H:%MZ}&until={until:%Y-%m-%dT%H:%MZ}"
