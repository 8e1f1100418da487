"""The Webhooks screen: the app's endpoints, and each one's recent attempts."""

import hashlib
from datetime import timedelta

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.forms import Form, fields, show_once, shown_once
from pipeline.base import clock
from pipeline.feed.positions import REACH, place_all
from pipeline.models.feed import Webhook
from pipeline.webhooks import attempts, endpoints
from pipeline.webhooks.backlog import COUNTED, backlog_of
from pipeline.webhooks.pacing import is_resting
from pipeline.webhooks.signing import has_overlap
from pipeline.webhooks.urls import LONGEST_URL
from templates_store.base.orm import Json

TYPE_LABELS = {
    "message.sent": "Message sent",
    "message.delivered": "Message delivered",
    "message.bounced": "Message bounced",
    "message.failed": "Message failed",
    "message.skipped": "Message skipped",
    "message.unknown": "Outcome unknown",
    "message.opened": "Message opened",
    "message.clicked": "Link clicked",
    "message.complained": "Reported as spam",
    "message.read": "Read in the app",
    "suppression.added": "Address suppressed",
    "suppression.lifted": "Suppression lifted",
    "preferences.changed": "Preferences changed",
    "device.removed": "Device removed",
    "template.published": "Template published",
}
OVERLAPS = {"day": endpoints.OVERLAP, "week": timedelta(days=7), "none": timedelta()}
admins = guards.staff(Permission.ADMINISTER)


class WebhookForm(Form):
    url = fields.Text(
        "URL", "Where your app receives the changes.", required=True, longest=LONGEST_URL, placeholder="https://"
    )
    types = fields.Checkboxes("Changes", TYPE_LABELS, hint="With none ticked, it gets them all.")


class NewWebhookForm(WebhookForm):
    key = fields.Text("Name", "Such as shop. The API knows it by this name.", required=True, longest=64)


class RotationForm(Form):
    overlap = fields.Radios(
        "The present secret signs as well",
        {"day": "For a day", "week": "For a week", "none": "No longer, because it has leaked"},
        required=True,
        default="day",
    )
    seen = fields.Hidden()


class ResendForm(Form):
    since = fields.Moment("From", f"The feed reaches back {REACH.days} days.", required=True)


def _editable(webhook: Webhook) -> Json:
    return {"url": webhook.url, "types": webhook.types or []}


def _secret_mark(webhook: Webhook) -> str:
    """Tells whether a page was opened before the latest rotation."""
    return hashlib.sha256(webhook.secret.encode()).hexdigest()[:16]


def _warn(warnings: list[str]) -> None:
    for each in warnings:
        flash(each, "warn")


class WebhooksView(Screen):
    title, slug = "Webhooks", "endpoints"

    @expose("/")
    @admins
    def index(self) -> str:
        place_all(service().db)
        with service().db.read() as conn:
            webhooks = [(each, backlog_of(conn, each)) for each in endpoints.list_webhooks(conn)]
        form = NewWebhookForm(url_for(".add"))
        return self.render("admin/webhooks/index.html", webhooks=webhooks, form=form, labels=TYPE_LABELS)

    @expose("/", methods=["POST"])
    @admins
    def add(self) -> ResponseReturnValue:
        form = NewWebhookForm.submitted()
        key = form.key.data.lower()
        saved = endpoints.put_webhook(service(), key, form.url.data, form.types.data, actor(), must_be_new=True)
        show_once(f"webhook {key}", saved.secret)
        _warn(saved.warnings)
        return self.go(".show", key=key)

    @expose("/<key>")
    @admins
    def show(self, key: str) -> str:
        # So that what waits is seen while no worker reads the feed for it.
        place_all(service().db)
        with service().db.read() as conn:
            webhook = endpoints.get_webhook(conn, key)
            found = {"backlog": backlog_of(conn, webhook), "attempts": attempts.list_attempts(conn, key)}
        return self.render(
            "admin/webhooks/webhook.html",
            webhook=webhook,
            secret=shown_once(f"webhook {key}"),
            has_overlap=has_overlap(webhook),
            is_resting=is_resting(webhook, clock.now()) and not webhook.off_at,
            labels=TYPE_LABELS | {endpoints.TEST_TYPE: "Test"},
            limits={"retries": COUNTED, "attempts": attempts.KEPT, "days": REACH.days},
            form=WebhookForm(url_for(".save", key=key), _editable(webhook)),
            rotation=RotationForm(url_for(".rotate", key=key), {"seen": _secret_mark(webhook)}),
            resending=ResendForm(url_for(".resend", key=key), {"since": clock.now() - timedelta(hours=1)}),
            **found,
        )

    @expose("/<key>/save", methods=["POST"])
    @admins
    def save(self, key: str) -> ResponseReturnValue:
        form = WebhookForm.submitted()
        warnings = endpoints.check_url(service(), form.url.data)
        with service().db.write() as conn:
            present = endpoints.get_webhook(conn, key, lock=True)
            endpoints.change_webhook(conn, present, actor=actor(), **form.merged(_editable(present)))
        flash("Saved.", "good")
        _warn(warnings)
        return self.go(".show", key=key)

    @expose("/<key>/test", methods=["POST"])
    @admins
    def test(self, key: str) -> ResponseReturnValue:
        answer = endpoints.send_test(service(), key, actor()).answer
        if answer.is_accepted:
            flash(f"The endpoint accepted the test. {answer.problem}", "good")
        else:
            flash(f"The test failed. {answer.problem}", "warn")
        return self.go(".show", key=key)

    @expose("/<key>/rotate", methods=["POST"])
    @admins
    def rotate(self, key: str) -> ResponseReturnValue:
        form = RotationForm.submitted()
        with service().db.write() as conn:
            # A second rotation would at once end the secret that the app still uses.
            if form.seen.data != _secret_mark(endpoints.get_webhook(conn, key, lock=True)):
                flash("Nothing was changed, because the secret was rotated after you opened the page.", "warn")
            else:
                secret = endpoints.rotate_secret(conn, service(), key, OVERLAPS[form.overlap.data], actor())
                show_once(f"webhook {key}", secret)
        return self.go(".show", key=key)

    @expose("/<key>/resend", methods=["POST"])
    @admins
    def resend(self, key: str) -> ResponseReturnValue:
        endpoints.resend(service(), key, ResendForm.submitted().since.data, actor())
        flash("The changes since then are queued again.", "good")
        return self.go(".show", key=key)

    @expose("/<key>/<any(on, off):state>", methods=["POST"])
    @admins
    def switch(self, key: str, state: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            endpoints.switch(conn, key, actor(), on=state == "on")
        flash("Switched on. It goes on from where it stopped." if state == "on" else "Switched off.", "good")
        return self.go(".show", key=key)

    @expose("/<key>/remove", methods=["POST"])
    @admins
    def remove(self, key: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            endpoints.remove_webhook(conn, key, actor())
        flash(f"The webhook “{key}” is removed.", "good")
        return self.go()
