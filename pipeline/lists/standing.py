"""How other products' exports say that an address has left, bounced or complained."""

import re

from pipeline import clock
from pipeline.lists.columns import slug
from pipeline.lists.dates import moment
from pipeline.lists.job import Job
from pipeline.lists.records import Row
from pipeline.tracking.suppressions import Evidence, Reason

_SPELLINGS: dict[Reason, str] = {
    "opt_out": "opt_out opted_out optout unsubscribe unsubscribed unsubscribes global_unsubscribes nonsubscribed "
    "non_subscribed not_subscribed odhlasen odhlasena odhlaseno odhlaseny",
    "hard_bounce": "hard_bounce hard_bounced bounce bounced bounces cleaned invalid_emails",
    "complaint": "complaint complained spam_report spam_reports spamreport",
    "soft_bounces": "soft_bounces",
}
REASON_BY_WORD = {word: reason for reason, words in _SPELLINGS.items() for word in words.split()}
_STATUS_COLUMNS = {"status", "stav", "member_status", "email_status", "subscription_status", "email_marketing_status"}
_TIME_COLUMNS: dict[str, Reason] = {"unsub_time": "opt_out", "unsubscribed_at": "opt_out", "clean_time": "hard_bounce"}
_YES, _NO = {"yes", "y", "true", "1", "ano", "pravda"}, {"no", "n", "false", "0", "ne", "nepravda"}
_OPTED_OUT_IF = {"unsubscribed": _YES, "opt_out": _YES, "opted_out": _YES, "odhlasen": _YES, "subscribed": _NO}
# The names that Mailchimp and SendGrid give their files. A looser rule would suppress all of `cleaned customers.csv`.
_EXPORT_NAME = re.compile(
    r"(unsubscribed|nonsubscribed|cleaned)_(?:members|segment|(?:email_)?audience)_export"
    r"|suppression_(bounces|invalid_emails|spam_reports|(?:global_)?unsubscribes)"
)


def stated_evidence(job: Job, row: Row) -> Evidence | None:
    """Looks at every column, matched or not: leaving one out must not make an address mailable."""
    named = _EXPORT_NAME.match(job.file_name.lower())
    reason, at = REASON_BY_WORD[named[1] or named[2]] if named else None, ""
    for name, cell in zip(job.slugs, row.cells, strict=False):
        if cell and name in _TIME_COLUMNS:
            reason, at = _TIME_COLUMNS[name], cell
        elif name in _STATUS_COLUMNS:
            reason = REASON_BY_WORD.get(slug(cell), reason)
        elif name in _OPTED_OUT_IF and cell.lower() in _OPTED_OUT_IF[name]:
            reason = reason or "opt_out"
    return reason and Evidence(reason, moment(at) or clock.now(), job.actor, f"Imported from {job.file_name}")
