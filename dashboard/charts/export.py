"""Totals as CSV."""

import csv
import io
from collections.abc import Sequence

from flask import Response

from dashboard.charts.measures import Measure
from dashboard.charts.view import View
from pipeline.tracking.series import Tally, sum_of


def totals_file(view: View, heading: str, tallies: dict[str, Tally], columns: Sequence[Measure]) -> Response:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([heading, *(each.name for each in columns)])
    for label, tally in (*tallies.items(), ("Total", sum_of(tallies.values()))):
        writer.writerow([_as_text(label), *(tally[each.key] for each in columns)])
    ends = "-to-".join(view.period.local(end)[:10] for end in (view.period.since, view.period.edges[-2]))
    headers = {"Content-Disposition": f'attachment; filename="zvonek-totals-{ends}.csv"'}
    return Response(text.getvalue().encode("utf-8-sig"), mimetype="text/csv", headers=headers)


def _as_text(label: str) -> str:
    return f"'{label}" if label.startswith(("=", "+", "-", "@")) else label
