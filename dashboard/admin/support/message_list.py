"""What the message list shows: its filter, its total, and the causes behind a point of a chart."""

from dataclasses import fields as fields_of

from sqlalchemy import Connection

from dashboard.admin.brand_names import brand_names
from dashboard.admin.periods import TimeRangeForm
from dashboard.web import wording
from dashboard.web.forms import Form, fields
from pipeline.base.paging import Page
from pipeline.incidents.failures import TROUBLED, Cause, causes_of, count_of_cause, list_of_cause
from pipeline.messages.lookup import NO_PROVIDER, MessageFilter
from pipeline.messages.sifting import Total, sift_messages, sift_total
from pipeline.models.messages import Message
from pipeline.models.status import STATUSES

COUNTED_WITH_THE_PAGE = 1000
"""A larger total is fetched after the page, which therefore opens as quickly among millions as among thousands."""
MOST_COUNTED = 1_000_000


def _statuses(form: Form) -> dict[str, str]:
    """Every status, and the several that a link from a chart may have asked for."""
    options = {status: words.label for status, words in wording.STATUSES.items()}
    asked = form.typed.get("status", "") if form.typed else ""
    if set(asked.split(",")) <= set(STATUSES):
        options[asked] = " or ".join(options[each] for each in asked.split(",")).capitalize()
    return options


class MessageFilterForm(TimeRangeForm):
    address = fields.Text("Address", type="search", placeholder="eva@example.com")
    template = fields.Select("Template", lambda form: form.context["names"], blank="Any")
    brand = fields.Select("Brand", lambda form: brand_names(form.typed and form.typed.get("brand")), blank="Any")
    channel = fields.Select("Channel", wording.CHANNELS, blank="Any")
    status = fields.Select("Status", _statuses, blank="Any")
    # Links set these, and the page shows each as a chip.
    event = fields.Hidden()
    digest = fields.Hidden()
    recipient = fields.Hidden()
    provider = fields.Hidden()
    domain = fields.Hidden()
    reason = fields.Hidden()
    mark = fields.Hidden()
    cause = fields.Hidden()

    @property
    def wanted(self) -> MessageFilter:
        return MessageFilter(**{each.name: self[each.name].data or None for each in fields_of(MessageFilter)})

    @property
    def words(self) -> str | None:
        """The cause, if one is asked for. It is empty for the messages about which the provider said nothing."""
        return self.cause.raw_data[0] if self.cause.raw_data else None

    @property
    def chips(self) -> dict[str, str]:
        wanted, providers = self.wanted, {**wording.PROVIDERS, NO_PROVIDER: "No provider"}
        reasons = (wanted.reason or "").split(",")
        texts = {
            "event": wanted.event and "One event",
            "digest": wanted.digest and "One digest",
            "recipient": wanted.recipient and f"Recipient {wanted.recipient}",
            "provider": wanted.provider and providers.get(wanted.provider, wanted.provider),
            "domain": wanted.domain and f"At {wanted.domain}",
            "reason": " or ".join(wording.REASONS[each].label if each in wording.REASONS else each for each in reasons),
            "mark": wording.MARKS.get(wanted.mark or ""),
            "cause": None if self.words is None else f"“{self.words}”" if self.words else "No reason given",
        }
        return {name: text for name, text in texts.items() if text}

    def page(self, conn: Connection, cursor: str | None) -> Page[Message]:
        if self.words is None:
            return sift_messages(conn, self.wanted, cursor, by_date=True)
        return list_of_cause(conn, self.wanted, self.words, cursor)

    def count(self, conn: Connection, most: int, *, thorough: bool = False) -> Total:
        """Counts up to `most`, as far as the work of a page allows, or that of several if `thorough`."""
        if self.words is None:
            return sift_total(conn, self.wanted, most, thorough=thorough)
        return Total(count_of_cause(conn, self.wanted, self.words, most))

    def causes(self, conn: Connection) -> list[Cause]:
        """Why these messages went wrong, for a list of one kind of trouble in one period, as a chart opens it."""
        wanted = self.wanted
        if wanted.status in TROUBLED and wanted.since and wanted.until and self.words is None:
            return causes_of(conn, wanted, wanted.status)
        return []
