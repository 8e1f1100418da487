"""Says how an experiment ended, and mails that to its editor if it ended by itself."""

from datetime import timedelta

from markupsafe import Markup
from sqlalchemy import update

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.providers.protocol import OutboundMessage
from pipeline.runtime.service import Service
from pipeline.runtime.staff_mail import NOT_NOW, offer_staff_mail
from templates_store.base.models import Experiment
from templates_store.store.drafts import get_template
from templates_store.store.experiments import get_experiment, state_of

TRIED_FOR = timedelta(days=1)
FAILED_CHECKS = "checks"
"""The `detail` of an experiment whose broadcast would have kept the new version."""
_ENDINGS = {
    "kept_new": "{who} kept the new version, so version {new} went live for everybody.",
    "kept_old": "{who} kept the old version, so version {new} was withdrawn.",
    "replaced": "It ended when {who} published another version.",
    "archived": "It ended when {who} archived the template. Version {new} was withdrawn.",
    "render_error": "Version {new} was withdrawn, because it failed on a real message ({detail}). "
    "That message was handed to version {old}.",
    "bounced": "Version {new} was withdrawn, because clearly more of its messages bounced or were refused.",
    "complained": "Version {new} was withdrawn, because clearly more people reported it as spam.",
    "unsubscribed": "Version {new} was withdrawn, because clearly more people unsubscribed.",
}
_BY_A_BROADCAST = {
    "kept_new": "Version {new} did better, as of the broadcast’s first part. It went live, for the rest of it too.",
    "kept_old": "Version {new} was not clearly better after the broadcast’s first part, so version {old} stayed.",
    FAILED_CHECKS: "Version {new} did better, as of the broadcast’s first part, but no longer passed the checks. "
    "So version {old} stayed.",
}


def ending(experiment: Experiment) -> str:
    """How an experiment that has ended did so, in a sentence or two."""
    assert experiment.outcome
    sentence = _ENDINGS[experiment.outcome]
    if state_of(experiment) == "finished" and not experiment.ended_by:
        sentence = _BY_A_BROADCAST[experiment.detail or experiment.outcome]
    versions = {"old": experiment.old_version, "new": experiment.new_version}
    return sentence.format(who=experiment.ended_by, detail=experiment.detail, **versions)


def send_notice(service: Service, key: str, number: int) -> None:
    """Sends it at most once, to whoever started it, or if that was a key, to the draft's last editor.

    A mail that the providers put off stays owed, for `TRIED_FOR` after the end.
    """
    with service.db.read() as conn:
        experiment, template = get_experiment(conn, key, number), get_template(conn, key)
    if not (experiment.owes_notice and experiment.ended_at):
        return
    notice = update(Experiment).filter_by(template_key=key, number=number)
    with service.db.write() as conn:
        is_ours = conn.execute(notice.filter_by(owes_notice=True).values(owes_notice=False)).rowcount
    editors = [each for each in (experiment.started_by, template.edited_by) if "@" in each and " " not in each]
    if not (is_ours and editors):
        return
    name = " ".join((template.draft.get("name") or key).split())
    words, url = ending(experiment), f"{service.public_url}/admin/experiments/{key}/{number}"
    fields = {
        "subject": f"[Zvonek] The experiment on “{name}” has {state_of(experiment)}",
        "text": f"{words}\n\n{url}\n",
        "html": str(Markup('<p>{}</p><p><a href="{}">See the results</a></p>').format(words, url)),
    }
    expires_at = clock.now() + timedelta(days=1)
    mail = OutboundMessage(new_id("mail"), "email", editors[0], fields, expires_at, mandatory=True)
    if offer_staff_mail(service, mail) in NOT_NOW and clock.now() < experiment.ended_at + TRIED_FOR:
        with service.db.write() as conn:
            conn.execute(notice.values(owes_notice=True))
