"""The Audit screen."""

from typing import Any

from sqlalchemy import Connection, Select

from dashboard.admin.periods import TimeRangeForm
from dashboard.admin.record_list import RecordList
from dashboard.admin.settings.audit_words import action_label, audit_line
from dashboard.staff.roles import Permission
from dashboard.web.context import service
from dashboard.web.forms import fields
from pipeline.base.search_text import SearchText, read_search
from pipeline.models.access import AuditEntry
from pipeline.runtime.audit_actions import Action, action_of
from pipeline.support.audit_log import AuditFilter, select_entries, subject_names

ACTIONS = {action.code: action_label(action) for action in sorted(Action, key=action_label)}


class AuditFilterForm(TimeRangeForm):
    actor = fields.Text("Who", type="search")
    subject = fields.Text("About", type="search")
    action = fields.Select("What", ACTIONS, blank="Anything")


class AuditView(RecordList):
    title, slug = "Audit log", "audit"
    model, list_template, filter_form = AuditEntry, "admin/audit.html", AuditFilterForm
    permission = Permission.ADMINISTER
    column_list = ("action", "details", "at")
    column_export_list = ("at", "actor", "action", "subject", "details")
    column_labels = {"at": "When", "actor": "Who", "action": "What happened", "subject": "Id of the subject"}
    column_formatters = {
        "action": lambda view, context, entry, name: entry.line.sentence,
        "details": lambda view, context, entry, name: entry.line.details,
    }
    column_default_sort = ("id", True)
    column_display_actions = labels_cells = False

    def query(self, wanted: AuditFilterForm, search: SearchText) -> Select[Any]:
        action = action_of(wanted.action.data) if wanted.action.data else None
        actor, subject = read_search(wanted.actor.data), read_search(wanted.subject.data)
        with service().db.read() as conn:
            return select_entries(conn, AuditFilter(actor, subject, action, wanted.since.data, wanted.until.data))

    def add_details(self, conn: Connection, records: list[Any]) -> None:
        names = subject_names(conn, records)
        for entry in records:
            entry.line = audit_line(entry, names)
