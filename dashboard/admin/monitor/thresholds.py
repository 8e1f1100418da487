"""The form of the alerts' thresholds and of the storm brake."""

from typing import NamedTuple

from dashboard.web.forms import Form, fields
from dashboard.web.forms.numbers import write_number
from pipeline.base.settings import Settings
from pipeline.monitoring.alerts.kinds import KINDS
from pipeline.runtime.thresholds import Thresholds
from templates_store.base.orm import Json


class ThresholdField(NamedTuple):
    name: str
    label: str


def _rate(prefix: str, share: str) -> tuple[ThresholdField, ...]:
    labels = {"percent": share, "sample": "Of at least (messages)", "minutes": "Within (minutes)"}
    return tuple(ThresholdField(f"{prefix}_{name}", label) for name, label in labels.items())


DIALS: dict[str, tuple[ThresholdField, ...]] = {
    "stalled": (ThresholdField("stall_seconds", "Has waited (seconds)"),),
    "no_worker": (),
    "provider_down": (),
    "failure_rate": (*_rate("failure", "Failed (%)"), ThresholdField("in_a_row", "Or in a row (people)")),
    "bounce_rate": _rate("bounce", "Bounced (%)"),
    "complaint_rate": _rate("complaint", "Reported (%)"),
    "receipts_missing": (
        ThresholdField("receipts_minutes", "Older than (minutes)"),
        ThresholdField("receipts_sample", "Sample (messages)"),
    ),
    "webhook_rejected": (ThresholdField("rejected_callbacks", "Callbacks in a row"),),
    "intake_rejected": (ThresholdField("refused_calls", "Calls in 15 minutes"),),
    "webhook_failing": (),
    "render_errors": (ThresholdField("render_errors", "Errors in 15 minutes"),),
    "unknown_outcomes": (ThresholdField("unknown_outcomes", "Unknowns in 15 minutes"),),
    "template_silent": (
        ThresholdField("silent_events", "Usual events, at least"),
        ThresholdField("silent_weeks", "Weeks running"),
    ),
    "storm": (),
    "ledger": (),
    "dns": (),
}
BRAKE_DIALS = (
    ThresholdField("storm_factor", "Times its busiest"),
    ThresholdField("storm_messages", "Messages in 10 minutes"),
)
_NUMBERS = [dial for dials in (*DIALS.values(), BRAKE_DIALS) for dial in dials]


class _Switches(Form):
    on = fields.Checkboxes("Alerts", {kind: KINDS[kind].label for kind in DIALS})
    storm_brake = fields.Checkbox("Use the storm brake")


ThresholdsForm = _Switches.with_fields(
    {dial.name: fields.Number(dial.label, whole=not dial.name.endswith("_percent")) for dial in _NUMBERS}
)


def form_values(thresholds: Thresholds) -> Json:
    """What the form shows. A number that is at its default is an empty field."""
    chosen = thresholds.model_dump(exclude_defaults=True)
    switches = {"on": [kind for kind in DIALS if kind not in thresholds.off], "storm_brake": thresholds.storm_brake}
    return {dial.name: chosen.get(dial.name) for dial in _NUMBERS} | switches


def values_to_save(typed: Json) -> Json:
    switches = {"off": [kind for kind in DIALS if kind not in typed["on"]], "storm_brake": typed["storm_brake"]}
    return {dial.name: typed[dial.name] for dial in _NUMBERS if typed[dial.name] is not None} | switches


def changes_in_words(changes: Json) -> str:
    """Takes each threshold's old and new value, as the audit log has them."""
    owners = {**{KINDS[kind].label: dials for kind, dials in DIALS.items()}, "The storm brake": BRAKE_DIALS}
    was_off, is_off = changes.get("off", ([], []))
    said = [
        f"Switched {'off' if kind in is_off else 'on'} the alert “{KINDS[kind].label}”"
        for kind in DIALS
        if (kind in is_off) != (kind in was_off)
    ]
    if "storm_brake" in changes:
        said.append(f"Switched {'on' if changes['storm_brake'][1] else 'off'} the storm brake")
    for owner, dials in owners.items():
        for name, label in dials:
            if name in changes:
                old, new = ("the default" if each is None else write_number(each) for each in changes[name])
                said.append(f"{owner}, “{label}”: from {old} to {new}")
    return ". ".join(said)


def defaults(settings: Settings) -> Json:
    return Thresholds().model_dump() | {
        "stall_seconds": settings.alert_stall_after.total_seconds(),
        "receipts_minutes": settings.alert_receipts_after.total_seconds() / 60,
    }
