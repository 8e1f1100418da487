"""The Plotly figures. `static/charts.js` adds the theme's colours, and opens the messages behind a point."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dashboard.admin.monitor.charts import measures
from dashboard.admin.monitor.charts.markers import Described, marker_layout, marker_traces
from dashboard.admin.monitor.charts.measures import NOT_MEASURED, Measure, count_in
from dashboard.admin.monitor.charts.view import View
from dashboard.admin.periods import DAY
from dashboard.web import wording
from pipeline.base import clock
from pipeline.monitoring.backlog import Backlog
from pipeline.tracking.series import Tally, base_of, is_unmeasured, latency, rate_of, sum_of
from templates_store.base.orm import Json

Values = Sequence[float | None]


@dataclass(frozen=True)
class Figures:
    view: View
    steps: list[Tally]
    markers: Described

    def outcomes(self) -> Json:
        return self._over_time([self._counts(each) for each in measures.HEADLINE], marked=True)

    def unconfirmed(self, confirming: Collection[str]) -> Json:
        chosen = self.view.filters.get("provider")
        names = sorted(name for name in confirming if chosen in (None, name))
        lines = [self._counts(measures.unconfirmed_at(name, wording.PROVIDERS[name])) for name in names]
        return self._over_time([line | {"meta": colour} for line, colour in zip(lines, _COLOURS, strict=False)])

    def bounces(self) -> Json:
        return self._rates((measures.HARD, measures.SOFT, measures.BLOCKED), measures.BOUNCE_DANGER)

    def complaints(self) -> Json:
        return self._rates((measures.COMPLAINED,), measures.COMPLAINT_DANGER)

    def latency(self) -> Json:
        lines = [
            self._line(name, colour, [latency(step, quantile) for step in self.steps], measures.SENT)
            | {"hovertemplate": "%{y:,.2~f} s"}
            for name, colour, quantile in (("Median", "sent", 0.5), ("95th percentile", "bounced", 0.95))
        ]
        return self._over_time(lines, {"ticksuffix": " s", "tickformat": ",~f"})

    def backlog(self, samples: list[Backlog | None]) -> Json:
        due = self._line("Due", "sent", [each.due if each else None for each in samples])
        held = self._line("Held up", "opened", [each.held if each else None for each in samples])
        return self._over_time([due, held], marked=True)

    def oldest(self, samples: list[Backlog | None]) -> Json:
        ages = self._line("Oldest due message", "failed", [each.oldest_seconds if each else None for each in samples])
        return self._over_time([ages], {"ticksuffix": " s", **_whole_numbers([ages])})

    def funnel(self, total: Tally) -> Json:
        counts = [count_in(total, each) for each in measures.FUNNEL]
        shares = [_bar_label(total, each) for each in measures.FUNNEL]
        bars = [
            {"name": each.name, "meta": each.colour, "y": [each.name], "x": [count or 0], "text": [share]}
            | {"orientation": "h", "textposition": "outside", "hoverinfo": "none", "customdata": [self.view.link(each)]}
            for each, count, share in zip(measures.FUNNEL, counts, shares, strict=True)
        ]
        layout = {
            "showlegend": False,
            "barmode": "overlay",
            "barcornerradius": 5,
            "bargap": 0.35,
            "xaxis": {"visible": False, "range": [0, max(total["taken"], 1) * 1.6]},
            "yaxis": {"autorange": "reversed", "showgrid": False, "ticksuffix": "  ", "type": "category"},
        }
        return {"data": _checked("Bar", bars), "layout": layout}

    def _counts(self, measure: Measure) -> Json:
        name = f"{measure.name} ({NOT_MEASURED})" if is_unmeasured(sum_of(self.steps), measure.key) else measure.name
        return self._line(name, measure.colour, [count_in(step, measure) for step in self.steps], measure)

    def _rates(self, shown: Sequence[Measure], danger: float) -> Json:
        lines = [
            self._line(each.name, each.colour, [rate_of(step, each.key) for step in self.steps], each)
            | {"text": [f"{step[each.key]:,} of {base_of(step, each.key):,}" for step in self.steps]}
            | {"hovertemplate": "%{y:.2%} (%{text})"}
            for each in shown
        ]
        top = max(danger, _highest(lines))
        figure = self._over_time(lines, {"tickformat": ".2~%", "range": [-top * 0.04, top * 1.2]})
        figure["layout"]["shapes"] = [
            {"type": "line", "name": "failed", "xref": "paper", "x0": 0, "x1": 1, "y0": danger, "y1": danger}
            | {"line": {"dash": "dash", "width": 1}}
            | {"label": {"text": f"Danger: {danger * 100:g}%", "textposition": "start", "yanchor": "bottom"}}
        ]
        return figure

    def _line(self, name: str, colour: str, values: Values, behind: Measure | None = None) -> Json:
        period, listing = self.view.period, behind and self.view.listing(behind)
        links = {"customdata": [query and listing + query for query in self.view.step_queries()]} if listing else {}
        times = [period.local(start) for start in period.edges[:-1]]
        return {"name": name, "meta": colour, "mode": "lines+markers", "x": times, "y": values, **links}

    def _over_time(self, lines: list[Json], y_axis: Json | None = None, *, marked: bool = False) -> Json:
        period, markers = self.view.period, self.markers if marked else []
        margin = (period.until - period.since) / 60
        end = max(min(period.until, clock.now()), period.edges[-2])
        layout = {
            "hovermode": "x unified",
            "showlegend": True,
            "xaxis": {
                "type": "date",
                "range": [period.local(period.since - margin), period.local(end + margin)],
                "hoverformat": "%a %-d %b" if period.step == DAY else "%a %-d %b, %H:%M",
            },
            "yaxis": {"domain": [0, 0.85 if markers else 1], **(y_axis or _whole_numbers(lines))},
            **marker_layout(markers, period),
        }
        return {"data": _checked("Scatter", [*lines, *marker_traces(markers, period)]), "layout": layout}


_COLOURS = ("sent", "opened", "bounced", "delivered", "failed", "other")


def _bar_label(total: Tally, measure: Measure) -> str:
    count, base = count_in(total, measure), base_of(total, measure.key)
    if count is None or not base:
        return NOT_MEASURED if is_unmeasured(total, measure.key) else ""
    return f"{count:,} · {count / base:.0%}" + (f" of {base:,}" if base != total["taken"] else "")


def _highest(lines: list[Json]) -> float:
    return max((value or 0 for line in lines for value in line["y"]), default=0)


def _whole_numbers(lines: list[Json]) -> Json:
    """Keeps the axis to whole numbers. Plotly would otherwise count a quiet period in fifths of a message."""
    return {"tickformat": ",d", **({"dtick": 1, "range": [-0.2, 4.2]} if _highest(lines) < 5 else {})}


def _checked(kind: str, traces: list[Json]) -> list[Json]:
    # Imported here, because it takes longer than all the rest of the start.
    from plotly import graph_objects

    return [getattr(graph_objects, kind)(trace).to_plotly_json() for trace in traces]
