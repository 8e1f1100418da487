"""A soak's samples by sixths of the run, and whether they stayed flat."""

import math
from collections import defaultdict
from typing import NamedTuple

WINDOWS = 6
# The first window is the warm-up.
EARLY, LATE = (1, 2), (4, 5)


class Gauge(NamedTuple):
    """A quantile of the samples, which may grow by `factor` and then by `slack`."""

    quantile: float
    factor: float
    slack: float


GAUGES = {
    "MB": {"": Gauge(0.5, 1.1, 2)},
    "threads": {"": Gauge(0.5, 1.2, 4)},
    "open files": {"": Gauge(0.5, 1.2, 4)},
    "connections": {"": Gauge(0.5, 1.2, 2)},
    "messages": {"": Gauge(0.5, 1.25, 200)},
    "ms": {", median": Gauge(0.5, 1.5, 10), ", 95%": Gauge(0.95, 2, 100)},
}


class Samples:
    def __init__(self, began, seconds):
        self.began, self.seconds = began, seconds
        self._windows = defaultdict(lambda: [[] for _ in range(WINDOWS)])

    def add(self, what, unit, at, value):
        if 0 <= (window := math.floor((at - self.began) / self.seconds * WINDOWS)) < WINDOWS:
            self._windows[what, unit][window].append(value)

    def _rows(self):
        for (what, unit), windows in sorted(self._windows.items()):
            for suffix, gauge in GAUGES[unit].items():
                yield f"{what}, {unit}{suffix}", gauge, windows

    def table(self):
        ends = "".join(f"{self.seconds / 60 * (each + 1) / WINDOWS:>8.3g}" for each in range(WINDOWS))
        rows = [
            f"{name:<44}" + "".join(f"{_quantile(each, gauge):>8.0f}" for each in windows)
            for name, gauge, windows in self._rows()
        ]
        return "\n".join([f"{'up to minute':<44}{ends}", *rows])

    def findings(self):
        findings = []
        for name, gauge, windows in self._rows():
            early, late = (_quantile([v for each in part for v in windows[each]], gauge) for part in (EARLY, LATE))
            if math.isnan(early + late):
                findings.append(f"{name} was not measured throughout")
            elif late > (most := early * gauge.factor + gauge.slack):
                findings.append(f"{name} grew from {early:.0f} to {late:.0f}, and may reach {most:.0f}")
        return findings


def _quantile(values, gauge):
    return sorted(values)[int(len(values) * gauge.quantile)] if values else math.nan
