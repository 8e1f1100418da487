"""Publishes live content again after an upgrade, so that the corrected renderer sends it."""

import logging

from sqlalchemy import Connection, func, select, update

from pipeline.authoring.publishing.evidence import gather
from pipeline.feed.entries import record_published
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import BrokenTemplate
from templates_store.base.models import Template, Version
from templates_store.checks.check import TemplateCheck
from templates_store.checks.evidence import EventSample
from templates_store.documents.phrases import BUILT_IN, load_phrases
from templates_store.engine.revisions import CURRENT, FIRST
from templates_store.rendering.compiling import Compiled, recompile
from templates_store.rendering.renderer import Renderer
from templates_store.store.drafts import get_template
from templates_store.store.versions import add_version, load_renderer

log = logging.getLogger(__name__)
ACTOR = "the upgrade"
NOTE = "The same content, with the corrected renderer"


def republish_outdated(service: Service) -> list[str]:
    """Returns `not_upgraded`.

    Each template has a transaction of its own, so this may be killed, repeated or run twice at once.
    """
    with service.db.read() as conn:
        outdated = _outdated(conn)
    for key, number in outdated.items():
        _republish(service, key, number)
    with service.db.read() as conn:
        return not_upgraded(conn)


def not_upgraded(conn: Connection) -> list[str]:
    """A sentence for each template in use that an upgrade had to leave on its old version."""
    kept = select(Template.key, Template.live_version, Template.upgrade_problem).order_by(Template.key)
    kept = kept.where(Template.upgrade_problem.is_not(None), Template.archived_at.is_(None))
    return [
        f"The template “{key}” still sends version {number} as it did before the upgrade, "
        f"because it could not be published again ({problem}). Correct it, and publish it."
        for key, number, problem in conn.execute(kept)
    ]


def _outdated(conn: Connection) -> dict[str, int]:
    """Archived templates are among them, since their waiting messages still go and they can be restored."""
    is_live = (Template.key == Version.template_key) & (Template.live_version == Version.number)
    revision = func.coalesce(Version.compiled["revision"].as_integer(), FIRST.number)
    query = select(Template.key, Version.number).join(Version, is_live).order_by(Template.key)
    query = query.where(revision < CURRENT.number, Template.upgrade_problem.is_(None))
    return {each.key: each.number for each in conn.execute(query)}


def _with_new_translations(conn: Connection, live: Renderer) -> Renderer:
    """Gives its copy of a built-in phrase the languages added since, so that it is not left behind by the upgrade."""
    compiled, present = live.compiled.model_copy(deep=True), load_phrases(conn)
    for key, copy in compiled.shared.phrases.items():
        if (phrase := BUILT_IN.get(key)) and phrase == present[key] and copy.texts.items() <= phrase.texts.items():
            compiled.shared.phrases[key] = phrase
    return Renderer(live.document, compiled)


def _republish(service: Service, key: str, number: int) -> None:
    with service.db.read() as conn:
        live = _with_new_translations(conn, load_renderer(conn, key, number))
        evidence = gather(conn, get_template(conn, key), live.compiled.needs)
    compiled, problem = None, ""
    try:
        compiled = _checked(live, evidence)
    except BrokenTemplate as error:
        problem = str(error.problems[0])
    except Exception:  # One template must not keep the whole installation from starting.
        log.exception("Could not compile the template %s again", key)
        problem = "an unexpected error, which is in the log"
    with service.db.write() as conn:
        template = get_template(conn, key, lock=True)
        if template.live_version != number or template.upgrade_problem:
            # Somebody has published meanwhile, or a second upgrade came first.
            return
        if compiled:
            new = add_version(conn, key, live.document, compiled, ACTOR, NOTE)
            record_published(conn, key, new)
            audit.record(conn, ACTOR, Action.TEMPLATE_PUBLISHED, key, NOTE, version=new)
        else:
            conn.execute(update(Template).where(Template.key == key).values(upgrade_problem=problem))
            audit.record(conn, ACTOR, Action.TEMPLATE_NOT_UPGRADED, key, problem)
    if compiled:
        log.info("Published the template %s again, with the corrected renderer", key)


def _checked(live: Renderer, evidence: EventSample) -> Compiled:
    compiled = recompile(live.document, live.compiled, live.compiled.shared)
    check = TemplateCheck(Renderer(live.document, compiled), evidence, None, live)
    for _ in check.steps():
        pass
    if problems := check.report.blocking():
        raise BrokenTemplate(*problems)
    return compiled
