"""What staff set for a category, as the API and the template files write it."""

from typing import Annotated, Self

from pydantic import Field, StrictBool, StringConstraints, field_validator, model_validator

from templates_store.documents.content import Part
from templates_store.documents.document import Locale
from templates_store.documents.locales import normal_locale


class CategoryWords(Part):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
    description: Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)] = ""


class CategorySettings(Part):
    texts: dict[Locale, CategoryWords] = Field({}, max_length=100, description="By locale.")
    opt_in: StrictBool = Field(False, description="Its messages go only to those who have said yes to it.")
    hidden: StrictBool = Field(False, description="Recipients do not see it. All its templates must be mandatory.")

    @field_validator("texts")
    @classmethod
    def _by_normal_locale(cls, texts: dict[str, CategoryWords]) -> dict[str, CategoryWords]:
        normal = {normal_locale(locale): words for locale, words in texts.items()}
        if len(normal) < len(texts):
            raise ValueError("names one locale twice")
        return dict(sorted(normal.items()))

    @model_validator(mode="after")
    def _can_be_chosen(self) -> Self:
        if self.opt_in and self.hidden:
            raise ValueError("a hidden category cannot be opt-in, since nobody could say yes to it")
        return self
