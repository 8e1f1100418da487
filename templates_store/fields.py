"""One field of a template, such as a subject: loading it, running it, and saying where it went wrong."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from jinja2 import Template, TemplateError, TemplateRuntimeError, TemplateSyntaxError

from templates_store.budget import OUTPUT, fresh_budget
from templates_store.errors import BrokenTemplate, Problem
from templates_store.sandbox import HTML, TEXT


def load_field(source: str, *, html: bool = False) -> Template:
    try:
        with fresh_budget():
            return (HTML if html else TEXT).load(source)
    except TemplateSyntaxError as error:
        raise BrokenTemplate(Problem(error.message or "this is not valid", error.lineno)) from None
    except (RecursionError, SyntaxError, MemoryError):
        raise BrokenTemplate(Problem("blocks or brackets are nested too deeply")) from None
    except ValueError:
        raise BrokenTemplate(Problem("a number is too long")) from None


def run_field(template: Template, variables: Mapping[str, Any]) -> str:
    pieces, size = [], 0
    try:
        with fresh_budget():
            for piece in template.generate(variables):
                size += len(piece)
                if size > OUTPUT:
                    raise TemplateRuntimeError(f"the result is longer than the limit of {OUTPUT:,} characters")
                pieces.append(piece)
    except Exception as error:  # Whatever a template and its data provoke must fail that message alone.
        raise BrokenTemplate(Problem(_explain(error), _line(error))) from None
    return "".join(pieces)


def _explain(error: Exception) -> str:
    if isinstance(error, TemplateError):
        return error.message or "this cannot be rendered"
    if isinstance(error, ZeroDivisionError):
        return "a number is divided by zero"
    # Python's own words may quote the value, which may be a secret.
    return "a value is not of the kind needed here, such as a text where a number or a list is expected"


def _line(error: Exception) -> int | None:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
    return frames[-1].lineno if frames else None


@contextmanager
def located(locale: str, channel: str, field: str) -> Iterator[None]:
    try:
        yield
    except BrokenTemplate as error:
        placed = (replace(problem, locale=locale, channel=channel, field=field) for problem in error.problems)
        raise BrokenTemplate(*placed) from None
