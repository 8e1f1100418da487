"""A candidate for publishing: a draft, the live content with newer shared parts, or an earlier version."""

from collections.abc import Generator, Mapping
from typing import Self

from sqlalchemy import Connection

from pipeline.authoring.arrivals import arrival_warnings, lost_link_warnings
from pipeline.authoring.publishing.admin_rule import needs_admin
from pipeline.authoring.publishing.attribute_checks import misspelt_in_conditions
from pipeline.authoring.publishing.evidence import gather
from pipeline.authoring.publishing.follow_up_checks import FollowUpChecks
from pipeline.base.settings import Settings
from pipeline.feed.entries import record_published
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import BrokenTemplate, Conflict, Forbidden, NotFound, Problem
from templates_store.base.models import DEFAULT_BRAND, Template
from templates_store.checks.check import CheckReport, TemplateCheck
from templates_store.checks.evidence import EventSample
from templates_store.checks.languages import translation_warnings
from templates_store.checks.near_misses import near_misses
from templates_store.checks.secrets import public_channels
from templates_store.checks.warnings import source_warnings
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import Brands, load_brands
from templates_store.documents.content import has_tags
from templates_store.documents.document import Document, parse_document
from templates_store.documents.shared import Shared, fingerprint, load_shared
from templates_store.images.uses import absent_images
from templates_store.rendering.compiling import Compiled, compile_document, recompile
from templates_store.rendering.previews import part_renderer
from templates_store.rendering.renderer import Renderer
from templates_store.store.approvals import Pending, close_request
from templates_store.store.drafts import get_template
from templates_store.store.staleness import made_from
from templates_store.store.versions import add_version, load_renderer, was_only_tried

Source = Pending | int


def _document_of(conn: Connection, template: Template, source: Source) -> Document:
    if source == "draft":
        return parse_document(template.draft)
    if template.live_version is None:
        raise NotFound(f"The template {template.key!r} has never been published.")
    return load_renderer(conn, template.key, template.live_version if source == "refresh" else source).document


def renderer_of(
    conn: Connection, key: str, source: Source, channel: str, locale: str, brand: str | None = None
) -> Renderer:
    """A renderer for at least this channel and locale of the source, in this brand or its own, as that is now."""
    template = get_template(conn, key)
    document = _document_of(conn, template, source)
    has_secrets = bool(template.secret_fields or document.secret_fields)
    worn = load_brands(conn).worn(brand or document.brand, has_secrets=has_secrets).brand
    if isinstance(source, int):
        return load_renderer(conn, key, source).wearing(worn)
    return part_renderer(document, load_shared(conn).wearing(worn), channel, locale)


def can_differ(compiled: Compiled, brand: Brand) -> bool:
    """Whether a render could fail in this brand and not in another."""
    return bool(compiled.shared.brand or ("email" in compiled.parts and any(map(has_tags, brand.senders))))


def _for_rollback(earlier: Renderer) -> Compiled:
    """An earlier version, with the corrected renderer if it compiles. The way back must stay open if it does not."""
    try:
        return recompile(earlier.document, earlier.compiled, earlier.compiled.shared)
    except BrokenTemplate:
        return earlier.compiled


class Candidate:
    """It is read at once, checked outside any transaction, and made live only if nothing has changed meanwhile."""

    def __init__(
        self,
        conn: Connection,
        key: str,
        template: Template | None,
        source: Source,
        document: Document,
        shared: Shared,
        brands: Brands | None = None,
        alongside: Mapping[str, Document] | None = None,
    ) -> None:
        self.key, self.source, self.document = key, source, document
        self.revision, self.live_version = (template.revision, template.live_version) if template else (0, None)
        self.live = load_renderer(conn, key, self.live_version) if self.live_version else None
        self.admin_reason = template and needs_admin(conn, template, document)
        live_needs = self.live.compiled.needs if self.live else []
        self.evidence = gather(conn, template, live_needs) if template else EventSample()
        # What each translation was made from is recorded for the draft alone.
        self._made_from = made_from(conn, key) if source == "draft" else None
        self._absent_images = absent_images(conn, document.model_dump_json())
        self._misspelt = misspelt_in_conditions(conn, document, self.live.document if self.live else None)
        self.report = CheckReport()
        self.compiled: Compiled | None = None
        self.check: TemplateCheck | None = None
        self._follow_ups: FollowUpChecks | None = None
        self._is_checked = False
        earlier = load_renderer(conn, key, source) if isinstance(source, int) else None
        self.brands = brands or load_brands(conn)
        self._has_secrets = bool(document.secret_fields or (template and template.secret_fields))
        if document.brand and document.brand not in self.brands.keys:
            self.report.errors.append(Problem(f"there is no brand `{document.brand}`; choose another", field="brand"))
            return
        if self._has_secrets and (public := public_channels(channel for _, channel, _ in document.parts())):
            self.report.errors += public
            return
        try:
            self.compiled = _for_rollback(earlier) if earlier else compile_document(document, shared)
        except BrokenTemplate as error:
            self.report.errors += error.problems
            return
        # A version that has been live before is proof enough where no event speaks against it.
        was_live = isinstance(source, int) and not was_only_tried(conn, key, source)
        proven = live_needs if self.live and not was_live else None
        others = {each: self.brand(each) for each in self.brands.keys if each != (document.brand or DEFAULT_BRAND)}
        others = {each: brand for each, brand in others.items() if can_differ(self.compiled, brand)}
        renderer = Renderer(document, self.compiled).wearing(self.brand(document.brand))
        live = self.live and self.live.wearing(self.brand(self.live.document.brand))
        self._follow_ups = FollowUpChecks(
            conn, key, renderer, live, self.evidence, self.brands, alongside or {}, has_secrets=self._has_secrets
        )
        # The events of the templates that it follows show what a follow-up is sent.
        proven = None if self._follow_ups.has_parents else proven
        self.check = TemplateCheck(renderer, self.evidence, proven, live, others)
        self.check.is_long |= self._follow_ups.is_long
        self.report = self.check.report

    def brand(self, key: str | None) -> Brand:
        """What its messages would wear under this key."""
        return self.brands.worn(key, has_secrets=self._has_secrets).brand

    @classmethod
    def of(cls, conn: Connection, key: str, source: Source, shared: Shared | None = None) -> Self:
        template = get_template(conn, key)
        return cls(conn, key, template, source, _document_of(conn, template, source), shared or load_shared(conn))

    @property
    def fingerprint(self) -> str:
        """A hash that changes with anything that a reviewer is shown."""
        return f"{self.live_version}-{fingerprint(self.document)}-{fingerprint(self.compiled and self.compiled.shared)}"

    @property
    def is_live_already(self) -> bool:
        if not (self.live and self.compiled) or self.live.compiled.revision != self.compiled.revision:
            return False
        before, after = (each.shared.wearing(None) for each in (self.live.compiled, self.compiled))
        return self.live.document == self.document and before == after

    def steps(self) -> Generator[int, None, None]:
        if self.check:
            yield from self.check.steps()
            self.report.risks += self._misspelt
        if self._follow_ups:
            self._follow_ups.run(self.report)
        self._is_checked = True

    def run(self) -> CheckReport:
        if not self._is_checked:
            for _ in self.steps():
                pass
        return self.report

    def forget_events(self) -> None:
        """Frees the events that it was checked with. The report stays, and it can still be made live."""
        self.evidence, self.check, self._follow_ups = EventSample(), None, None

    def add_warnings(self, settings: Settings) -> None:
        """Adds the warnings for a reviewer to the report. Call it after `run`."""
        if self.check:
            self.check.add_warnings()
        if self.compiled and not self.report.errors:
            renderer = Renderer(self.document, self.compiled).wearing(self.brand(self.document.brand))
            # The check's own warning about size has no locale, and covers real events too.
            said = {(each.channel, each.field) for each in self.report.warnings if not each.locale}
            lost = arrival_warnings(settings, renderer)
            self.report.warnings += [each for each in lost if (each.channel, each.field) not in said]
        if self.check:
            said = {(each.channel, each.field) for each in self.report.warnings if "left out" in each.text}
            lost = lost_link_warnings(settings, self.check)
            self.report.warnings += [each for each in lost if (each.channel, each.field) not in said]
        self.report.warnings += self._follow_ups.warnings() if self._follow_ups else []
        self.report.warnings += self._translation_warnings()
        for image_id in self._absent_images:
            words = f"the image `{image_id}` is not in the library: it was deleted, or is from another install"
            self.report.warnings.append(Problem(words))

    def fixable(self) -> list[Problem]:
        """Among others, every place that has a fix. It needs no `run`."""
        if not (self.check and self.compiled):
            return self._translation_warnings()
        misses = near_misses(self.document, self.check.carried, self.compiled.shared)
        return [*misses, *source_warnings(Renderer(self.document, self.compiled)), *self._translation_warnings()]

    def _translation_warnings(self) -> list[Problem]:
        return [] if self._made_from is None else [*translation_warnings(self.document.stored(), self._made_from)]

    def require_passing(self, force: bool) -> None:
        if problems := self.run().blocking(force):
            raise BrokenTemplate(*problems)

    def make_live(self, conn: Connection, actor: str, note: str, *, as_admin: bool, force: bool = False) -> int:
        """Publishes it and returns the version.

        Call `run` first, so that the transaction does not wait for the check.
        """
        self.require_passing(force)
        assert self.compiled
        template = get_template(conn, self.key, lock=True)
        note = self.approve(conn, template, actor, note, as_admin=as_admin)
        if not isinstance(self.source, int):
            close_request(conn, self.key, "refresh")
        is_refresh = self.source == "refresh"
        number = add_version(conn, self.key, self.document, self.compiled, actor, note, is_refresh=is_refresh)
        record_published(conn, self.key, number)
        action = Action.TEMPLATE_ROLLED_BACK if isinstance(self.source, int) else Action.TEMPLATE_PUBLISHED
        audit.record(conn, actor, action, self.key, note, version=number)
        return number

    def approve(self, conn: Connection, template: Template, actor: str, note: str, *, as_admin: bool) -> str:
        """Refuses what has changed since the check, or is not this person's to publish. Returns the note to record.

        `template` is the row as it is now, under a lock.
        """
        assert self.compiled
        self._require_unmoved(conn, template, self.compiled)
        why = "it fails the checks" if self.report.risks else needs_admin(conn, template, self.document)
        if why and not as_admin:
            raise Forbidden(f"Only an admin can publish this, because {why}.")
        asked = close_request(conn, self.key, "draft") if self.source == "draft" else None
        if asked and asked.asked_by != actor:
            note = f"{note or asked.note} (asked for by {asked.asked_by})".strip()
        return f"{note} (forced past the checks)".strip() if self.report.risks else note

    def _require_unmoved(self, conn: Connection, template: Template, compiled: Compiled) -> None:
        if self.source == "draft" and template.revision != self.revision:
            raise Conflict("The draft changed while it was being checked. Look at it and publish again.")
        if self.source != "draft" and template.live_version != self.live_version:
            raise Conflict(f"Somebody published {self.key} while it was being checked. Try again.")
        copied_now = Shared() if isinstance(self.source, int) else compiled.shared
        if copied_now != Shared() and not copied_now.is_within(load_shared(conn)):
            raise Conflict("A layout, a block or a phrase changed during the check. Try again.")
        brands = load_brands(conn)
        if self.document.brand and self.document.brand not in brands.keys:
            raise Conflict(f"The brand {self.document.brand} was deleted during the check. Choose another.")
        for key in brands.keys:
            brand = brands.worn(key, has_secrets=self._has_secrets).brand
            if can_differ(compiled, brand) and (key not in self.brands.keys or brand != self.brand(key)):
                raise Conflict(f"The brand {key} changed during the check. Try again.")
