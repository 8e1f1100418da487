"""Reads a timeline's steps back in words, as the editor's page does."""

from flask import Flask

from pipeline.base.words import count_of
from pipeline.intake.local_time import LocalTime
from pipeline.messages.timelines import PlannedStep, goals_of
from pipeline.models.events import Event
from templates_store.conditions.sentences import describe
from templates_store.documents.document import FollowUp

_UNITS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


def exact_span(seconds: int) -> str:
    """In the largest unit that allows it."""
    unit = next(name for name, size in _UNITS.items() if seconds % size == 0)
    return count_of(seconds // _UNITS[unit], unit)


def after_words(seconds: int) -> str:
    return f"After {exact_span(seconds)}" if seconds else "At once"


def timing(step: FollowUp) -> str:
    """Such as "After 3 days, unless clicked"."""
    clauses = (step.unless and f"unless {step.unless}", step.condition and f"if {describe(step.condition)}")
    return ", ".join([after_words(int(step.delay.total_seconds())), *(each for each in clauses if each)])


def step_sentence(step: FollowUp, name: str) -> str:
    return f"{timing(step)}: {name}."


def local_time(event: Event) -> str | None:
    local = LocalTime.of(event)
    return local and f"{local.time.day} {local.time:%b %Y, %H:%M}"


def set_up(app: Flask) -> None:
    words = {"timing": timing, "local_time": local_time, "step_of": PlannedStep.of, "goals_of": goals_of}
    app.jinja_env.globals["timeline_words"] = words
