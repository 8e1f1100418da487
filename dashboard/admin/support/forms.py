"""The forms of support's fixes. Each takes a note, which goes into the audit log."""

from datetime import datetime
from typing import Any

from flask import request
from wtforms import ValidationError

from dashboard.admin.periods import moment_from
from dashboard.web.context import member
from dashboard.web.forms import Form, fields


class Note(fields.Text):
    missing = "Say why in a short note."

    def __init__(self, label: str = "Why?", hint: str = "It goes into the audit log.", **options: Any) -> None:
        super().__init__(label, hint, required=True, **options)


class TickedRows(fields.Checkboxes):
    """The ids of ticked rows. One that has left the list meanwhile is no error: the view reports it."""

    missing = "Tick at least one address."

    def read(self, text: str) -> int:
        if not (text.isdecimal() and len(text) < 19):
            raise ValueError("This form is damaged. Tick the addresses again.")
        return int(text)


class NoteForm(Form):
    note = Note()


class PlannedChoice(fields.Select):
    """One that is no longer planned is no error: the view reports it."""

    def read(self, text: str) -> str:
        return text


class StopFollowUpsForm(Form):
    event = PlannedChoice("Which?", lambda form: form.context["planned"], "All that are planned")
    note = Note()


class MergeForm(Form):
    note = Note("How do you know that they are one person?")


class MergeChoice(Form):
    from_id = fields.Text("Id of the other recipient", "You will see the two side by side before anything changes.")


class EraseForm(Form):
    suppress = fields.Checkbox(
        "Also suppress their addresses",
        "Then no e-mail or SMS goes there even if your app asks, not even a mandatory one.",
    )
    note = Note(hint="It stays in the audit log, so do not name them.")
    confirmation = fields.Text("Type “erase” to confirm", required=True, autocomplete="off")

    def validate_confirmation(self, confirmation: fields.Text) -> None:
        if confirmation.data.lower() != "erase":
            raise ValidationError("Type the word “erase” to confirm.")


class SuppressForm(Form):
    address = fields.Text("E-mail address or phone number", required=True)
    note = Note()


class LiftForm(Form):
    address = fields.Hidden(required=True)
    reason = fields.Hidden()
    note = Note("Why is it safe now?")


class LiftTogetherForm(Form):
    row = TickedRows("Addresses", {}, required=True)
    note = Note("What happened?")


def moment_in_query(name: str) -> datetime | None:
    return moment_from(request.args, name, member().zone)
