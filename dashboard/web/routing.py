"""Routes that cost little until they are used."""

from collections.abc import Callable
from functools import cache
from typing import Any

from werkzeug.routing import Rule


class LazyRule(Rule):
    """Compiles the function that builds its URL on first use. Werkzeug would compile two for every route at once."""

    def _compile_builder(self, append_unknown: bool = True) -> Callable[..., tuple[str, str]]:
        compiled = cache(lambda: Rule._compile_builder(self, append_unknown))

        def build(*args: Any, **values: Any) -> tuple[str, str]:
            return compiled()(*args, **values)

        return build
