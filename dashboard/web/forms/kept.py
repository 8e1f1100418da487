"""Keeps what was typed into a form across a redirect. The ticket is in the URL, so a reload and Back find it again."""

from dataclasses import asdict, dataclass, field
from datetime import timedelta
from urllib.parse import urlsplit

from flask import current_app, flash, g, redirect, request, url_for
from werkzeug import Response
from werkzeug.datastructures import MultiDict

from dashboard.web.context import is_refresh
from dashboard.web.forms import sealed
from dashboard.web.forms.stamp import KEPT, STAMP, address, here, present_staff_id, sent_stamp

LIFETIME = timedelta(days=1)
PASSWORDS = ("password", "present")
CREDENTIAL = "credential"
"""The name of a text field that is never kept either, such as a hook's URL."""
"""The names of password fields, which are never kept."""


@dataclass
class Kept:
    typed: dict[str, list[str]]
    staff_id: str
    posts_to: str
    notice: str = ""
    tone: str = "bad"
    errors: dict[str, list[str]] = field(default_factory=dict)
    summary: str = ""
    """The notice and the errors in one, for a page that no longer has the form."""
    status: int = 200
    is_claimed: bool = False

    @classmethod
    def of_request(cls, notice: str = "", tone: str = "bad") -> "Kept":
        typed = {
            name: [value.replace("\0", "") for value in values]
            for name, values in request.form.lists()
            if name not in ("csrf_token", STAMP, CREDENTIAL, *PASSWORDS)
        }
        stamp = sent_stamp()
        return cls(typed, stamp.staff_id if stamp else present_staff_id(), here(), notice, tone, summary=notice)

    @property
    def formdata(self) -> "MultiDict[str, str]":
        return MultiDict(self.typed)

    def seal(self) -> str:
        return sealed.seal(asdict(self), LIFETIME)


def find(ticket: str | None) -> Kept | None:
    """What a ticket holds, if it was typed by whoever is logged in."""
    value = sealed.unseal(ticket) if ticket else None
    return Kept(**value) if value and value["staff_id"] == present_staff_id() else None


def sent_back() -> Kept | None:
    """The form that was sent back to this page."""
    if "sent_back" not in g:
        # Set first, so that the page that says the database is away does not ask it again.
        g.sent_back = None
        if request.method == "GET" and not is_refresh():
            g.sent_back = find(request.args.get(KEPT))
    kept: Kept | None = g.sent_back
    return kept


def way_back(kept: Kept) -> str:
    """The URL of the form's page, with what was typed."""
    if kept.typed or kept.errors:
        return address(form_page(), **{KEPT: kept.seal()})
    if kept.summary:
        flash(kept.summary, kept.tone)
    return form_page()


def send_back(kept: Kept) -> Response:
    return redirect(way_back(kept), 303)


def form_page() -> str:
    """The page from which this request's form was sent."""
    return stamp.page if (stamp := sent_stamp()) else likely_page()


def referring_page() -> str | None:
    """The staff page from which the browser says that this request comes."""
    referrer = urlsplit(request.referrer or "")
    is_ours = referrer.netloc == request.host and referrer.path.startswith(f"{request.script_root}/admin/")
    return address(referrer.geturl()) if is_ours else None


def likely_page() -> str:
    """The form's page, for a request that has no stamp or is too large to be read."""
    if page := referring_page():
        return page
    if current_app.create_url_adapter(request).test(method="GET"):  # type: ignore[union-attr]
        return here()
    index = f"{request.blueprint}.index"
    return url_for(index if index in current_app.view_functions else "admin.index")
