"""Reads a JSON body, and refuses one that could not be stored or is nested too deeply."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Request, abort, g
from pydantic_core import from_json
from werkzeug.utils import cached_property

from templates_store.base.errors import Invalid

# Counted from the value of a top-level field such as `data`.
DEPTH_LIMIT = 32
TOO_DEEP = f"is nested deeper than the limit of {DEPTH_LIMIT} levels"


class CheckedRequest(Request):
    def get_json(self, *args: Any, **kwargs: Any) -> Any:
        return self._parsed

    # Before Python 3.12, functools' property has one lock for all requests, which a stalled upload would hold.
    @cached_property
    def _parsed(self) -> Any:
        try:
            body = from_json(self.get_data().removeprefix(b"\xef\xbb\xbf") or b"{}", allow_inf_nan=False)
        except ValueError as error:
            if "recursion limit" in str(error):
                raise Invalid.field("body", TOO_DEEP) from None
            abort(400, f"The body is not JSON: {error}.")
        if not isinstance(body, dict):
            raise Invalid.field("body", "must be a JSON object")
        if not g.get("view_checks_body"):
            check_storable(body)
        return body


def leaves_checking_to_view(view: Callable[..., Any]) -> Callable[..., Any]:
    """For a view that calls `check_storable` on each part of its body, so that a bad part refuses only itself."""

    @wraps(view)
    def unchecked() -> Any:
        g.view_checks_body = True
        return view()

    return unchecked


def check_storable(value: dict[str, Any] | list[Any], path: tuple[str | int, ...] = ()) -> None:
    if len(path) > DEPTH_LIMIT:
        raise Invalid.field(str(path[0]), TOO_DEEP)
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if (isinstance(item, str) and "\0" in item) or (isinstance(key, str) and "\0" in key):
            raise Invalid.field(".".join(map(str, (*path, key))).replace("\0", ""), "holds a NUL character")
        if isinstance(item, dict | list):
            check_storable(item, (*path, key))
        elif isinstance(item, float) and not math.isfinite(item):
            raise Invalid.field(".".join(map(str, (*path, key))), "is too large a number")
