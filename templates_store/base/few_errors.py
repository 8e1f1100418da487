"""Keeps the refusal of a large body small. pydantic describes every fault, at over a kilobyte each."""

from itertools import islice
from typing import Any

from pydantic import BaseModel, ValidationError, ValidatorFunctionWrapHandler, WrapValidator, model_validator

MOST_ERRORS = 20
_SLICE = 100


class FewUnknownFields(BaseModel):
    """A base for models that refuse unknown fields. It names only the first few."""

    @model_validator(mode="before")
    @classmethod
    def _without_further_unknown(cls, given: Any) -> Any:
        if not isinstance(given, dict) or len(given) <= MOST_ERRORS:
            return given
        known = {name for field_name, field in cls.model_fields.items() for name in (field_name, field.alias)}
        kept = known.union(islice((name for name in given if name not in known), MOST_ERRORS))
        return {name: value for name, value in given.items() if name in kept}


def stopping_early(most: int) -> WrapValidator:
    """For a list of up to `most` items: validation ends with the first slice that has a fault."""

    def validate(items: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        if not isinstance(items, list) or len(items) <= _SLICE:
            return handler(items)
        if len(items) > most:
            raise ValueError(f"is over the limit of {most:,} items")
        valid = []
        for start in range(0, len(items), _SLICE):
            try:
                valid += handler(items[start : start + _SLICE])
            except ValidationError:
                # Again from the start, so that the errors name the items' true places.
                return handler(items[: start + _SLICE])
        return valid

    return WrapValidator(validate)
