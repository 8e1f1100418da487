"""`POST /receipts`."""

from typing import Annotated, Any, Self

from apiflask import APIBlueprint
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import service
from dashboard.web.json_body import leaves_checking_to_view
from pipeline.base.clock import Moment
from pipeline.tracking.posted_receipts import PostedKind, PostedReceipt, apply_posted
from templates_store.base.errors import Invalid

MOST_ITEMS = 1000
Id = Annotated[str, Field(pattern=r"^[ -~]{1,320}$")]

api = APIBlueprint("receipts_api", __name__, tag="Messages")


class ReceiptIn(Input):
    message: Id | None = Field(None, description="The message's id.")
    provider_id: Id | None = Field(None, description="Or the id that the provider or the SMTP relay gave it.")
    kind: PostedKind
    at: Moment | None = Field(None, description="When it happened. Without it, now.")
    detail: str | None = Field(None, description="Such as the server's reply. The first 1,000 characters are kept.")

    @model_validator(mode="after")
    def _names_a_message(self) -> Self:
        if not (self.message or self.provider_id):
            raise ValueError("give message or provider_id")
        return self


def _or_its_error(item: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Puts a sentence in the place of an invalid item, so that it does not cost the others."""
    try:
        return validate(item)
    except ValidationError as error:
        first = error.errors()[0]
        return ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])


class ReceiptsIn(Input):
    items: list[Annotated[ReceiptIn, WrapValidator(_or_its_error)]] = Field(max_length=MOST_ITEMS)


class InvalidItem(Output):
    index: int = Field(description="Its place in `items`, from 0.")
    error: str


class ReceiptsOut(Output):
    matched: int
    unmatched: int = Field(description="Items that name no message that was handed to a provider. They are not kept.")
    invalid: list[InvalidItem] = Field([], description="Present only if there are any.", exclude_if=lambda v: not v)


@api.post("/receipts")
@scope(api, "manage")
@leaves_checking_to_view
@api.input(ReceiptsIn, arg_name="body")
@api.output(ReceiptsOut)
def post_receipts(body: ReceiptsIn) -> ReceiptsOut:
    """Report what became of messages

    For a service that has no webhook here. Items may repeat and come in any order. An invalid item does not stop the
    others, and the answer is 422 only if no item is valid.
    """
    invalid = [InvalidItem(index=place, error=each) for place, each in enumerate(body.items) if isinstance(each, str)]
    posted = [
        PostedReceipt(each.message, each.provider_id, each.kind, each.at, (each.detail or "")[:10_000])
        for each in body.items
        if isinstance(each, ReceiptIn)
    ]
    if invalid and not posted:
        raise Invalid.fields({f"items.{each.index}": [each.error] for each in invalid[:10]})
    matched = apply_posted(service(), posted)
    return ReceiptsOut(matched=matched, unmatched=len(posted) - matched, invalid=invalid)
