"""Publishes, approves and deletes brands. No template is republished, since a message takes its brand at sending."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection, select

from pipeline.authoring.publishing.candidates import can_differ
from pipeline.authoring.publishing.evidence import gather
from pipeline.authoring.publishing.shared_changes import RepublishEffect, WouldBreak
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import UNFINISHED
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import BrokenTemplate, Conflict, Forbidden, Invalid, NotFound
from templates_store.base.models import DEFAULT_BRAND, Template, Version
from templates_store.checks.check import TemplateCheck
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import (
    Brands,
    add_revision,
    change_record,
    find_record,
    load_brands,
    lock_record,
)
from templates_store.documents.content import has_tags
from templates_store.documents.document import check_key
from templates_store.rendering.mailboxes import check_mailbox
from templates_store.rendering.renderer import Renderer, sample_variables
from templates_store.store.drafts import get_template, list_templates, template_names
from templates_store.store.versions import load_renderer

MOST_BRANDS = 200


class BrandRelease:
    """New revisions, each checked with the live templates as if it were part of them.

    With `defer`, it reads no template until `check` is called for each of its `keys`.
    """

    def __init__(
        self, conn: Connection, changes: Mapping[str, Brand], leave_out: Collection[str] = (), *, defer: bool = False
    ) -> None:
        self.changes, self.before = changes, load_brands(conn)
        for key, brand in changes.items():
            check_key(key)
            check_senders(brand)
        if len({*self.before.keys, *changes}) > MOST_BRANDS:
            raise Invalid(f"There can be at most {MOST_BRANDS} brands.")
        self._leave_out = leave_out
        live = self._live(conn)
        self._versions = {each.key: each.live_version for each in live}
        self.keys = sorted(self._versions)
        self._checks = [] if defer else [each for one in live for each in _checks(conn, one, self.before, changes)]
        self._broken: list[RepublishEffect] = []

    def _live(self, conn: Connection) -> list[Template]:
        templates = list_templates(conn) if self.changes else []
        return [
            each for each in templates if each.live_version and not (each.archived_at or each.key in self._leave_out)
        ]

    def check(self, service: Service, key: str) -> Iterator[int]:
        """Reads and checks one template, yielding as it goes."""
        with service.db.read() as conn:
            template = get_template(conn, key)
            self._versions[key] = template.live_version
            self._checks += _checks(conn, template, self.before, self.changes)
        yield from self._steps()

    def _steps(self) -> Iterator[int]:
        while self._checks:
            key, name, check = self._checks.pop(0)
            yield from check.steps()
            if problems := check.report.blocking():
                self._broken.append(RepublishEffect(key, name, "broken", problems))

    def require_passing(self) -> None:
        for _ in self._steps():
            pass
        if self._broken:
            raise WouldBreak(self._broken)

    def _require_checked(self, conn: Connection) -> None:
        for template in self._live(conn):
            is_new = template.live_version != self._versions.get(template.key)
            if is_new and any(_checks(conn, template, self.before, self.changes)):
                raise Conflict(f"Somebody published {template.key} during the check. Try again.")

    def write(self, conn: Connection, actor: str, *, as_admin: bool) -> None:
        self._require_checked(conn)
        # Until a template has secrets there is nothing to protect, and the admin who publishes one sees every brand.
        is_approved = as_admin or not any(conn.scalars(select(Template.secret_fields)))
        for key, brand in sorted(self.changes.items()):
            record, before = lock_record(conn, key, actor), self.before.worn(key)
            present = load_brands(conn, key).worn(key)
            if record.is_live != (key in self.before.keys) or (record.is_live and present.brand != before.brand):
                raise Conflict("Somebody else changed this brand while it was being checked. Try again.")
            if not as_admin and not record.is_live:
                raise Forbidden("Only an admin can add a brand.")
            if not as_admin and brand.senders != before.brand.senders:
                raise Forbidden("Only an admin can change a brand's senders or reply address.")
            if record.draft == brand.stored():
                change_record(conn, record, draft=None)
            if not record.is_live or brand != before.brand:
                number = add_revision(conn, record, brand, actor, is_approved=is_approved)
                if key in self.before.keys:
                    audit.record(conn, actor, Action.BRAND_PUBLISHED, key, revision=number)
                else:
                    audit.record(conn, actor, Action.BRAND_ADDED, key)
            elif as_admin and record.approved_revision < record.revision:
                change_record(conn, record, approved_revision=record.revision)
                audit.record(conn, actor, Action.BRAND_APPROVED, key, revision=record.revision)


def _sender_changed_for(conn: Connection, before: Brand, after: Brand) -> str | None:
    """The name of a live template whose sender or reply address prints something of the look that differs."""
    for template in list_templates(conn):
        if template.live_version and not template.archived_at:
            live = load_renderer(conn, template.key, template.live_version)
            if _mailboxes(live.wearing(before)) != _mailboxes(live.wearing(after)):
                return live.document.name or template.key
    return None


def _mailboxes(live: Renderer) -> dict[str, tuple[str | None, str | None]]:
    found = {}
    for locale in live.compiled.parts.get("email", {}):
        with suppress(BrokenTemplate):
            found[locale] = live.mailboxes(locale, sample_variables(live.document.sample, locale))
    return found


def check_senders(brand: Brand) -> None:
    for name, written in (("from", brand.sender), ("reply_to", brand.reply_to)):
        try:
            if written and has_tags(written) and check_mailbox(name, written).phrases:
                raise Invalid.field(name, "a brand cannot use a phrase")
        except BrokenTemplate as error:
            raise Invalid.field(name, error.problems[0].text.replace("`", "")) from None


def _checks(
    conn: Connection, template: Template, before: Brands, changes: Mapping[str, Brand]
) -> Iterator[tuple[str, str, TemplateCheck]]:
    """Each brand is tried with the sample, and with the events that would wear it."""
    if not (template.live_version and changes):
        return
    live = load_renderer(conn, template.key, template.live_version)
    if not (wanted := {key: brand for key, brand in changes.items() if can_differ(live.compiled, brand)}):
        return
    evidence, own = gather(conn, template, live.compiled.needs), live.document.brand or DEFAULT_BRAND
    for key, brand in wanted.items():
        theirs = replace(evidence, events=[event for event in evidence.events if (event.brand or own) == key])
        old = live.wearing(before.worn(key, has_secrets=bool(template.secret_fields)).brand)
        yield template.key, live.document.name or template.key, TemplateCheck(live.wearing(brand), theirs, None, old)


def publish_brand(
    service: Service, key: str, brand: Brand, actor: str, *, as_admin: bool, based_on: int | None = None
) -> None:
    """Makes it live. From an admin it is also approved, even if it is the same as the live revision.

    `based_on` is the revision that the caller takes to be live, or 0 for a brand that they take to be new.
    """
    with service.db.read() as conn:
        release = prepare_brand(conn, key, brand, as_admin=as_admin, based_on=based_on)
    release.require_passing()
    with service.db.write() as conn:
        release.write(conn, actor, as_admin=as_admin)


def prepare_brand(
    conn: Connection, key: str, brand: Brand, *, as_admin: bool, based_on: int | None, defer: bool = False
) -> BrandRelease:
    """The release of one brand, unless the change is stale or is not this person's to make."""
    release = BrandRelease(conn, {key: brand}, defer=defer)
    before = release.before.worn(key).brand
    is_editors = not as_admin and key in release.before.keys and brand.senders == before.senders
    if is_editors and (name := _sender_changed_for(conn, before, brand)):
        raise Forbidden(f"This would change the sender or reply address of “{name}”, which only an admin can do.")
    if based_on not in (None, release.before.worn(key).revision if key in release.before.keys else 0):
        raise Conflict("Somebody has changed this brand meanwhile. Look at it before you go on.")
    return release


def save_brand_draft(conn: Connection, key: str, brand: Brand | None, actor: str) -> None:
    """Keeps an imported brand without making it live. None drops what was kept."""
    record = lock_record(conn, key, actor)
    name = brand.name if brand and not record.is_live else record.name
    change_record(conn, record, draft=brand and brand.stored(), name=name)
    audit.record(conn, actor, Action.BRAND_IMPORTED if brand else Action.BRAND_IMPORT_DROPPED, key)


def templates_by_brand(conn: Connection) -> dict[str, dict[str, str]]:
    """The names of the live, unarchived templates that wear each brand unless their event names another, by key."""
    is_live = (Template.key == Version.template_key) & (Template.live_version == Version.number)
    query = select(Template.key, Version.document["brand"].as_string()).join(Version, is_live)
    names, found = template_names(conn), dict[str, dict[str, str]]()
    for key, brand in conn.execute(query.where(Template.archived_at.is_(None)).order_by(Template.key)):
        found.setdefault(brand or DEFAULT_BRAND, {})[key] = names[key]
    return found


def delete_brand(conn: Connection, key: str, actor: str) -> None:
    """Events can no longer name it. Its revisions stay, for what was sent and for the links in that mail."""
    if key == DEFAULT_BRAND:
        raise Conflict("The default brand cannot be deleted.")
    if not find_record(conn, key):
        raise NotFound(f"There is no brand {key!r}.")
    record = lock_record(conn, key, actor)
    if users := templates_by_brand(conn).get(key):
        names = ", ".join(list(users.values())[:10])
        raise Conflict(f"Live templates wear this brand: {names}. Give them another first.", {"templates": [*users]})
    waiting = select(Message.id).where(Message.status.in_(UNFINISHED), Message.brand == key)
    pending = select(Event.id).where(Event.fanned_out_at.is_(None), Event.cancelled_at.is_(None), Event.brand == key)
    if conn.scalar(waiting.limit(1)) or conn.scalar(pending.limit(1)):
        raise Conflict("Messages of this brand are still waiting. Let them go out, or cancel them, first.")
    change_record(conn, record, is_live=False, draft=None)
    audit.record(conn, actor, Action.BRAND_DELETED, key)
