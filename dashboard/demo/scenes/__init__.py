"""What the demo shows beyond its history."""

from dashboard.demo.scenes import (
    alerts,
    attachments,
    audience,
    channels,
    choices,
    editing,
    experiment,
    imports,
    library,
    on_call,
    publishing,
    segments,
    support,
    timeline,
    webhooks,
)

SEEDS = [
    alerts.seed,
    attachments.seed,
    audience.seed,
    channels.seed,
    choices.seed,
    editing.seed,
    experiment.seed,
    imports.seed,
    on_call.seed,
    publishing.seed,
    library.seed,
    segments.seed,
    support.seed,
    timeline.seed,
    webhooks.seed,
]
"""Each is run once, in this order, when the demo is made."""
TICKS = [channels.tick]
"""Each is run at every turn of the live traffic."""
