"""What a rendered message becomes on its way: what its channel shortens or leaves out."""

from collections.abc import Iterator
from itertools import product

from pipeline.base.settings import Settings
from pipeline.base.urls import linkable, why_not_linkable
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.providers.spec import Arrival
from templates_store.base.errors import Problem
from templates_store.checks.check import TemplateCheck
from templates_store.documents.channels import CHANNEL_SPECS
from templates_store.engine.masking import MASK
from templates_store.rendering.renderer import Renderer, sample_variables

PERSONAL_LINKS = ("unsubscribe_url", "preferences_url", "mute_url")


def arrival_of(settings: Settings, channel: str, fields: dict[str, str]) -> Arrival:
    """It holds for the channel's real providers, whether or not this installation has one yet."""
    url = fields.get("url")
    if not CHANNEL_SPECS[channel].has_providers and url and not linkable(url, settings.link_schemes):
        return Arrival(fields | {"url": ""}, {"url": why_not_linkable(url)})
    for spec in PROVIDER_SPECS.values():
        if spec.arrival and channel in spec.channels:
            return spec.arrival(settings, fields)
    return Arrival(fields, {})


def losses_of(settings: Settings, channel: str, masked: dict[str, str]) -> list[str]:
    """What a stored message's channel would take from it now. A masked link cannot be judged."""
    warnings = arrival_of(settings, channel, masked).warnings
    return [text for field, text in warnings.items() if MASK not in masked.get(field, "")]


def arrival_warnings(settings: Settings, renderer: Renderer) -> Iterator[Problem]:
    """What would be lost of the sample. The document must be known to render with it."""
    for locale, channel, part in renderer.document.parts():
        for prefix, count in (("", None), ("digest ", 2))[: 2 if part.digest else 1] if channel != "email" else ():
            variables = sample_variables(renderer.document.sample, locale, count)
            rendered = renderer.render(channel, locale, variables)
            for field, text in arrival_of(settings, channel, rendered.fields).warnings.items():
                yield Problem(text, None, locale, channel, prefix + field)
            for field, name in product(rendered.fields, () if CHANNEL_SPECS[channel].is_private else PERSONAL_LINKS):
                if variables[name] in rendered.fields[field]:
                    text = f"others can read this channel, and any of them could use the recipient's `{name}`"
                    yield Problem(text, None, locale, channel, prefix + field)


def lost_link_warnings(settings: Settings, check: TemplateCheck) -> Iterator[Problem]:
    """The links that real events would lose. They quote nothing, since editors may not see an event's data."""

    def is_lost(channel: str, url: str) -> bool:
        return "url" in arrival_of(settings, channel, {"title": "", "body": "", "url": url}).warnings

    for channel, events in check.losing_links(is_lost).items():
        why = "it is too long, or this channel does not take links that start as it does"
        yield Problem(f"the link would be left out in {events}: {why}", channel=channel, field="url")
