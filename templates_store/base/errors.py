"""Errors that a user can act on. Any layer raises them; the API, screens and commands each present them."""

import re
from dataclasses import dataclass, replace

from pydantic import ValidationError

from templates_store.base.orm import Json

_TOO_MANY = re.compile(r"\w+ should have at most (\d+) items after validation.*")

_A_TIME = "2027-03-01T09:00:00Z"


def _plainly(problem: str) -> str:
    if too_many := _TOO_MANY.fullmatch(problem):
        return f"is over the limit of {int(too_many[1]):,} items"
    if problem == "Extra inputs are not permitted":
        return "there is no such field"
    if problem == "Input should have timezone info":
        return f"give the time with its zone, such as {_A_TIME}"
    if problem.startswith("Input should be a valid datetime"):
        return f"write a time such as {_A_TIME}; in a URL, the + of a zone is %2B"
    return problem.removeprefix("Value error, ")


class UserError(Exception):
    """A request cannot be met. The message is a sentence for the person who made it."""

    def __init__(self, message: str, detail: Json | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.detail = detail or {}


class Invalid(UserError):
    @classmethod
    def field(cls, name: str, problem: str) -> "Invalid":
        return cls.fields({name: [problem]})

    @classmethod
    def fields(cls, problems: dict[str, list[str]]) -> "Invalid":
        first = dict(list(problems.items())[:20])
        first = {name: [_plainly(text) for text in texts] for name, texts in first.items()}
        return cls("; ".join(f"{name}: {texts[0]}" for name, texts in first.items()), first)

    @classmethod
    def of(cls, error: ValidationError) -> "Invalid":
        return cls.fields({".".join(map(str, each["loc"])) or "body": [each["msg"]] for each in error.errors()})


class NotFound(UserError):
    pass


class Conflict(UserError):
    pass


class Forbidden(UserError):
    pass


class TooLarge(UserError):
    pass


@dataclass(frozen=True)
class Problem:
    """One thing wrong with a template, and where."""

    text: str
    line: int | None = None
    locale: str = ""
    channel: str = ""
    field: str = ""

    def __str__(self) -> str:
        place = [self.locale, f"{self.channel} {self.field}".strip(), f"line {self.line}" if self.line else ""]
        where = ", ".join(filter(None, place))
        return f"{where}: {self.text}" if where else self.text


class BrokenTemplate(Invalid):
    """A template does not compile, or does not render with the values it was given."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("; ".join(map(str, problems)), {"problems": [vars(problem) for problem in problems]})
        self.problems = problems

    def placed(self, locale: str = "", channel: str = "", field: str = "") -> "BrokenTemplate":
        """Returns the same problems, with any missing locale, channel or field filled in."""
        return type(self)(
            *(
                replace(each, locale=each.locale or locale, channel=each.channel or channel, field=each.field or field)
                for each in self.problems
            )
        )


class RunawayTemplate(BrokenTemplate):
    """A render exceeded its budget."""
