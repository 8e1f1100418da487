"""The pipeline's tables, one module for each subject, and the statuses of messages."""

from pipeline.models import (
    access,
    alerts,
    attachments,
    audience,
    callback_tokens,
    digests,
    events,
    feed,
    goals,
    imports,
    inbox,
    incidents,
    messages,
    operations,
    privacy,
    recipients,
    refusals,
    tracking,
)

MODULES = [
    access,
    alerts,
    attachments,
    audience,
    callback_tokens,
    digests,
    events,
    feed,
    goals,
    imports,
    inbox,
    incidents,
    messages,
    operations,
    privacy,
    recipients,
    refusals,
    tracking,
]
"""Importing the package declares every table, which migrations rely on."""
