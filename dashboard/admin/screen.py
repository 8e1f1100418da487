"""The base of every staff screen."""

from typing import Any

from flask import redirect, render_template
from flask.typing import ResponseReturnValue
from flask_admin import BaseView

from templates_store.base.errors import UserError


class Screen(BaseView):  # type: ignore[misc]
    """A screen at /admin/<slug>/. `navigation.py` gives it its place."""

    title: str
    slug: str

    def __init__(self) -> None:
        url = "/admin" if self.slug == "admin" else None
        super().__init__(self.title, endpoint=self.slug, url=url)

    def render(self, page: str, /, **values: Any) -> str:
        return render_template(page, admin_view=self, **values)

    def go(self, endpoint: str = ".index", **values: Any) -> ResponseReturnValue:
        return redirect(self.get_url(endpoint, **values), 303)


def sentence(refusal: UserError) -> str:
    text = refusal.message[0].upper() + refusal.message[1:]
    return text if text.endswith((".", "?")) else f"{text}."
