"""The grid in which support changes a person's preferences."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from dashboard.admin.support.forms import Note
from dashboard.admin.support.words import category_name
from dashboard.web import wording
from dashboard.web.forms import Form, fields
from pipeline.recipients.categories import Category
from pipeline.recipients.choices import has_opted_in
from pipeline.recipients.preferences import ANY
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json
from templates_store.documents.channels import CHANNELS

FREQUENCIES = {"daily": "Daily", "weekly": "Weekly"}


class GridRow(NamedTuple):
    category: str
    name: str
    boxes: dict[str, bool]
    """By channel, or `*` for all of them: whether it is on."""
    opt_in: bool = False
    """Ticking a channel's box records a yes."""
    allows_digest: bool = False


def grid(preferences: Json, categories: Sequence[Category]) -> list[GridRow]:
    """Builds the grid. Every opt-out gets a box, even that of a category which no template names any more."""
    choices, names = preferences.get("choices", {}), {each.key: each.name for each in categories}
    offered: dict[str, list[str]] = {
        ANY: list(CHANNELS),
        **{each.key: each.channels for each in categories if not each.mandatory},
    }
    opt_in = {each.key for each in categories if each.opt_in}
    digests = [*(each.key for each in categories if each.allows_digest), *preferences.get("digests", ())]
    found = []
    for key in dict.fromkeys([*offered, *choices, *digests]):
        chosen = choices.get(key, {})
        boxes = {channel: chosen.get(channel) is not False for channel in (ANY, *offered.get(key, ()), *chosen)}
        if key in opt_in:
            # "All" is there only to lift a refusal of every channel, and never gives a yes.
            boxes = {
                channel: is_on and has_opted_in(preferences, key, channel)
                for channel, is_on in boxes.items()
                if channel != ANY or not is_on
            }
        found.append(GridRow(key, category_name(key, names), boxes, key in opt_in, key in digests))
    return found


def _boxes(rows: Sequence[GridRow]) -> dict[str, bool]:
    return {f"{row.category} {channel}": is_on for row in rows for channel, is_on in row.boxes.items()}


def _box_labels(form: Form) -> dict[str, str]:
    return {
        f"{row.category} {channel}": f"{row.name}: {wording.CHANNELS.get(channel, 'All')}"
        for row in form.context["grid"]
        for channel in row.boxes
    }


class PreferenceForm(Form):
    aliases = {"quiet_hours.from": "quiet_from", "quiet_hours.to": "quiet_to"}

    on = fields.Checkboxes("They get", _box_labels)
    quiet_from = fields.Text("Quiet hours from", type="time")
    quiet_to = fields.Text("Until", type="time")
    unmute = fields.Checkboxes("Unmute", lambda form: form.context["muted"])
    note = Note("How did they ask for it?")

    @classmethod
    def for_grid(cls, rows: Sequence[GridRow]) -> type[Self]:
        return cls.with_fields(
            {
                f"digest-{row.category}": fields.Select(row.name, FREQUENCIES, blank="No digest")
                for row in rows
                if row.allows_digest
            }
        )

    def patch(self, preferences: Json) -> Json:
        """Only what was altered on the page, so that a choice the person made meanwhile stays."""
        present = form_values(preferences, self.context["grid"])
        wanted = self.merged(present)
        opt_in = {row.category for row in self.context["grid"] if row.opt_in}
        choices: Json = {}
        for box in sorted(set(wanted["on"]) ^ set(present["on"])):
            category, _, channel = box.rpartition(" ")
            on = True if category in opt_in and channel != ANY else None
            choices.setdefault(category, {})[channel] = on if box in wanted["on"] else False
        digests = {
            name.removeprefix("digest-"): wanted[name] or None
            for name in present
            # A category that gained digests after the page opened is not in its form.
            if name.startswith("digest-") and self.pressed(name) and (wanted[name] or None) != present[name]
        }
        patch: Json = {"choices": choices, "digests": digests, "muted": dict.fromkeys(wanted["unmute"] or ())}
        start, end = wanted["quiet_from"], wanted["quiet_to"]
        if (start, end) == (present["quiet_from"], present["quiet_to"]):
            return patch
        if (start or end) and not (start and end and start != end):
            raise Invalid.field("quiet_to" if start else "quiet_from", "Quiet hours need a start and a different end.")
        return patch | {"quiet_hours": {"from": start, "to": end} if start else None}


def form_values(preferences: Json, rows: Sequence[GridRow]) -> Json:
    quiet = preferences.get("quiet_hours") or {}
    on = [box for box, is_on in _boxes(rows).items() if is_on]
    chosen = preferences.get("digests", {})
    digests = {f"digest-{row.category}": chosen.get(row.category) for row in rows if row.allows_digest}
    return {"on": on, "quiet_from": quiet.get("from", ""), "quiet_to": quiet.get("to", ""), **digests}
