"""Tells a provider that counts clicks which links to leave alone."""

from dataclasses import replace

from pipeline.providers.protocol import OutboundMessage
from templates_store.rendering.written_links import UNTRACKED, before_hrefs


def html_with_exemptions(message: OutboundMessage, attribute: str) -> str:
    """The message's HTML with the provider's own attribute on each untracked link.

    It stands before the `href`, which is the only place where SendGrid reads it.
    """
    html = message.fields["html"]
    if not message.track_clicks or UNTRACKED not in html.lower():
        return html
    return before_hrefs(html, lambda href: attribute if href.is_untracked else None)


def with_exemptions(message: OutboundMessage, attribute: str) -> OutboundMessage:
    """The same for a whole message, to be written as MIME."""
    html = html_with_exemptions(message, attribute)
    return message if html is message.fields["html"] else replace(message, fields=message.fields | {"html": html})
