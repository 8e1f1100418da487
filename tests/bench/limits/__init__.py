"""The limits of docs/limits.md, each with a way to make an input of any size."""

from tests.bench.limits import calls, files, rates, templates

LIMITS = [*calls.LIMITS, *templates.LIMITS, *files.LIMITS, *rates.LIMITS]
