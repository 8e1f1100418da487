"""Renders a draft with its sample, for a test on any channel."""

from pipeline.authoring.allowance import require_allowance
from pipeline.authoring.editing.test_delivery import Destination, deliver
from pipeline.base.links import NOBODY, Link
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.models import DEFAULT_BRAND
from templates_store.documents.channels import CHANNEL_SPECS
from templates_store.documents.document import parse_document
from templates_store.rendering.previews import part_renderer, render_sample, shared_for
from templates_store.rendering.renderer import sample_variables
from templates_store.store.drafts import get_template


def send_test(
    service: Service,
    key: str,
    to: Destination,
    locale: str,
    digest_count: int | None,
    actor: str,
    brand: str | None = None,
) -> str:
    """Sends the saved draft, and returns the provider's name. `to` must be verified on a staff account."""
    with service.db.read() as conn:
        document = parse_document(get_template(conn, key).draft)
        shared = shared_for(conn, document, brand)
    worn = brand or document.brand or DEFAULT_BRAND
    links = {
        "unsubscribe_url": service.links.unsubscribe_url(Link(NOBODY, brand=worn)),
        "preferences_url": service.links.preferences_url(NOBODY, brand=worn),
        "mute_url": service.links.mute_url(Link(NOBODY, brand=worn), "test"),
    }
    variables = sample_variables(document.sample, locale, digest_count) | links
    renderer = part_renderer(document, shared, to.channel, locale)
    rendered = render_sample(renderer, shared, to.channel, locale, variables)
    with service.db.write() as conn:
        require_allowance(conn, actor, Action.TEMPLATE_TESTED)
        audit.record(conn, actor, Action.TEMPLATE_TESTED, key, to=to.owner, channel=CHANNEL_SPECS[to.channel].label)
    return deliver(
        service,
        to,
        rendered.fields,
        mandatory=document.mandatory,
        badge=1 if renderer.shows_badge(to.channel, locale) else None,
        sender=rendered.sender,
        reply_to=rendered.reply_to,
        unsubscribe_url=None if document.mandatory else links["unsubscribe_url"],
    )
