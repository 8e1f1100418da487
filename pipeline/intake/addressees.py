"""Reads an event's `to`. A bad locale or time zone in it does not cost the message, and the app is told."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import InitErrorDetails

from pipeline.base.clock import checked_zone
from pipeline.base.languages import without_suffix
from pipeline.recipients.profiles import IdText, Person, RecipientId
from pipeline.recipients.topics import AUDIENCE_LIMIT, as_object
from templates_store.base.few_errors import stopping_early
from templates_store.documents.locales import checked_locale

WARNINGS_GIVEN = 10
_READERS: dict[str, Callable[[str], str]] = {
    "locale": lambda written: checked_locale(without_suffix(written)),
    "timezone": checked_zone,
}


class EventRecipient(Person):
    """With an `id`, the recipient is created or updated. With only an address, it names whoever has that address."""

    id: RecipientId = Field(default_factory=str)
    """Empty for somebody who is named by an address alone."""

    @model_validator(mode="after")
    def _names_somebody(self) -> Self:
        if not self.id and not any(address.key for address in self.addresses.values()):
            problems = [f"; this {field} is {address.problem}" for field, address in self.addresses.items()]
            error = ValueError("".join(["give an `id`, or a usable `email` or `phone`", *problems]))
            # Under `id`, where release 0.1.0 reported it.
            fault = InitErrorDetails(type="value_error", loc=("id",), input=None, ctx={"error": error})
            raise ValidationError.from_exception_data(type(self).__name__, [fault])
        return self


EventRecipients = Annotated[
    list[Annotated[EventRecipient, BeforeValidator(as_object, json_schema_input_type=EventRecipient | IdText | int)]],
    Field(max_length=AUDIENCE_LIMIT),
    stopping_early(AUDIENCE_LIMIT),
]


def without_unusable_settings(people: Any) -> Any:
    """Takes `to` before validation. Apps pass these values on from browsers and phones, which send anything."""
    if not isinstance(people, list):
        return people
    return [_usable(person) if isinstance(person, dict) else person for person in people]


def ignored_settings(people: Any) -> list[str]:
    """Takes `to` as the app wrote it, and says what `without_unusable_settings` leaves out of it: the first few."""
    ignored = (
        f"to.{place}.{field} was ignored: {value}"
        for place, person in enumerate(people or ())
        if isinstance(person, dict)
        for field, value in _settings(person)
        if isinstance(value, ValueError)
    )
    return list(islice(ignored, WARNINGS_GIVEN))


def _usable(person: dict[str, Any]) -> dict[str, Any]:
    return {
        field: value for field, value in (person | dict(_settings(person))).items() if not isinstance(value, ValueError)
    }


def _settings(person: dict[str, Any]) -> Iterator[tuple[str, str | ValueError]]:
    for field, read in _READERS.items():
        if isinstance(written := person.get(field), str) and written.strip():
            try:
                yield field, read(written)
            except ValueError as error:
                yield field, error
