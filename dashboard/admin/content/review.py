"""The review before publishing: what changes, what the checks found, and who may publish."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from flask import Response, flash, request, stream_with_context, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.brand_names import brand_names
from dashboard.admin.content.reviewing.comparison import DIGEST_COUNT, Side, changes, compare
from dashboard.admin.content.reviewing.pages import flash_published, render_under, source_of
from dashboard.admin.content.reviewing.words import shared_texts
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields
from dashboard.web.headers import sandboxed
from pipeline.authoring.publishing import releases
from pipeline.authoring.publishing.candidates import Candidate, Source, renderer_of
from pipeline.authoring.publishing.experiment_rule import cannot_try
from pipeline.authoring.publishing.experiments import NewSide, fingerprint_of
from pipeline.authoring.timelines.notes import timeline_warnings
from pipeline.broadcasts.report import unfinished_broadcasts
from templates_store.base.errors import BrokenTemplate, Invalid
from templates_store.base.orm import Json
from templates_store.documents.brand_records import list_unapproved
from templates_store.rendering.renderer import sample_variables
from templates_store.store.approvals import Pending, find_request, list_requests
from templates_store.store.drafts import get_template, template_names
from templates_store.store.experiments import MOST_SHARE

MOST_PROGRESS_LINES = 100
USUAL_SHARE = 10


class ReviewForm(Form):
    """But for the note and the share, the page fills it in afresh: it stands for what the reader is shown now."""

    note = fields.Text(placeholder="Optional")
    force = fields.Checkbox()
    share = fields.Number(least=1, most=MOST_SHARE)
    seen = fields.Hidden()
    asked_at = fields.Hidden()
    fix = fields.Hidden()


def awaits_reader() -> bool:
    """Whether anything waits for an approval that the reader can give."""
    if not member().is_admin:
        return False
    with service().db.read() as conn:
        return bool(list_requests(conn) or list_unapproved(conn))


class ReviewView(Screen):
    title, slug = "Approvals", "review"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> str:
        with service().db.read() as conn:
            requests, names, brands = list_requests(conn), template_names(conn), list_unapproved(conn)
        return self.render("admin/publishing/approvals.html", requests=requests, names=names, brands=brands)

    @expose("/<key>")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def show(self, key: str) -> str:
        candidate = _candidate(key)
        is_long = candidate.check is not None and candidate.check.is_long
        if not is_long:
            candidate.run()
            candidate.add_warnings(service().settings)
        live, number = candidate.live, candidate.live_version or 0
        before = (
            Side(
                key,
                number,
                f"Live now (version {number})",
                live.document,
                live.compiled,
                candidate.brand(live.document.brand),
            )
            if live
            else None
        )
        after = Side(
            key,
            candidate.source,
            "After publishing",
            candidate.document,
            candidate.compiled,
            candidate.brand(candidate.document.brand),
        )
        names = brand_names() if candidate.compiled else {}
        branded = [
            replace(after, label=name, brand=candidate.brand(each), brand_key=each) for each, name in names.items()
        ]
        context = _context(candidate) | {"branded": branded}
        return render_under(self, "templates", "review", comparison=compare(before, after), is_long=is_long, **context)

    @expose("/<key>/check")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def check(self, key: str) -> Response:
        """Streams lines of JSON: the progress, and finally the verdict as HTML."""
        candidate = _candidate(key)
        total = candidate.check.total if candidate.check else 0

        def lines() -> Iterator[str]:
            with closing(candidate.steps()) as steps:
                for done in steps:
                    if done % (total // MOST_PROGRESS_LINES + 1) == 0:
                        yield json.dumps({"done": done, "total": total}) + "\n"
            candidate.add_warnings(service().settings)
            yield json.dumps({"html": render_under(self, "templates", "verdict", **_context(candidate))}) + "\n"

        return Response(
            stream_with_context(lines()), mimetype="application/x-ndjson", headers={"X-Accel-Buffering": "no"}
        )

    @expose("/<key>/frame")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def frame(self, key: str) -> Response:
        locale = request.args.get("locale", "")
        with service().db.read() as conn:
            renderer = renderer_of(conn, key, _source(), "email", locale, request.args.get("brand"))
        variables = sample_variables(renderer.document.sample, locale, DIGEST_COUNT * ("digest" in request.args))
        return sandboxed(renderer.render("email", locale, variables).fields["html"])

    @expose("/<key>/publish", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def publish(self, key: str) -> ResponseReturnValue:
        flash_published(key, _publish(key, ReviewForm.submitted(), _source()), _source())
        return self.go("history.show", key=key)

    @expose("/<key>/try", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def try_first(self, key: str) -> ResponseReturnValue:
        form = ReviewForm.submitted()
        share = form.share.data or USUAL_SHARE
        number = _publish(key, form, "draft", share)
        flash(f"Version {number} now goes to {share}% of recipients.", "good")
        return self.go("experiments.show", key=key, number=number)

    @expose("/<key>/ask", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def ask(self, key: str) -> ResponseReturnValue:
        note = ReviewForm.submitted().note.data
        releases.ask_admin(service(), key, _pending(), actor(), note)
        flash("The admins now see this under Approvals.", "good")
        return self.go(".show", key=key, source=_source())

    @expose("/<key>/decline", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def decline(self, key: str) -> ResponseReturnValue:
        form = ReviewForm.submitted()
        releases.decline(service(), key, _pending(), actor(), form.note.data, form.asked_at.data)
        flash("Declined. Editors see your answer with the template.", "good")
        return self.go()

    @expose("/<key>/fix", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def fix(self, key: str) -> ResponseReturnValue:
        form = ReviewForm.submitted()
        releases.fix_draft(service(), key, form.fix.data, actor())
        flash("The draft is corrected. Live mail has not changed.", "good")
        return self.go(".show", key=key, note=form.note.data or None)


def _publish(key: str, form: ReviewForm, source: Source, share: int | None = None) -> int:
    try:
        return releases.publish(
            service(),
            key,
            actor(),
            as_admin=member().is_admin,
            note=form.note.data,
            force=form.force.data,
            source=source,
            seen=form.seen.data,
            share=share,
        )
    except BrokenTemplate:
        raise Invalid("Nothing was published, because of what the checks found.") from None


def _form(key: str) -> ReviewForm:
    """The review's one form. Each of its buttons posts to a route of its own, and any of them may have sent it back."""
    actions = ("publish", "try_first", "ask", "decline", "fix")
    urls = [url_for(f".{action}", key=key, source=_source()) for action in actions]
    forms = [ReviewForm(url, {"note": request.args.get("note"), "share": USUAL_SHARE}) for url in urls]
    form = next((each for each in forms if each.was_sent_back), forms[0])
    form.posts_to = urls[0]
    return form


def _source() -> Source:
    return source_of(request.args.get("source", "draft"))


def _pending() -> Pending:
    if isinstance(source := _source(), int):
        raise Invalid("Copy this version into the draft, and ask for the draft to be published.")
    return source


def _candidate(key: str) -> Candidate:
    with service().db.read() as conn:
        return Candidate.of(conn, key, _source())


def _context(candidate: Candidate) -> Json:
    with service().db.read() as conn:
        asked = find_request(conn, candidate.key, str(candidate.source))
        template, live = get_template(conn, candidate.key), candidate.live.document if candidate.live else None
        new_side = NewSide.refreshed_with(conn, candidate)
        found: Json = {
            "new_side": new_side,
            "seen": fingerprint_of(conn, candidate, new_side),
            "is_live_already": candidate.is_live_already and not new_side,
            "template": template,
            "asked": asked,
            "cannot_try": cannot_try(template, live, candidate.document),
        }
        broadcasts = unfinished_broadcasts(conn, candidate.key)
        live = candidate.live.document if candidate.live else None
        found["timeline_warnings"] = timeline_warnings(conn, service(), candidate.key, candidate.document, live)
    if new_side and new_side.live and new_side.compiled:
        found["new_side_changes"] = changes(
            *(shared_texts(each.shared) for each in (new_side.live.compiled, new_side.compiled))
        )
    return found | {"candidate": candidate, "broadcasts": broadcasts, "form": _form(candidate.key)}
