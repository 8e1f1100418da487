"""The pipeline's tables, one module for each subject. Importing the package declares them all."""

from pipeline.models import access, events, inbox, messages, operations, recipients, tracking

__all__ = ["access", "events", "inbox", "messages", "operations", "recipients", "tracking"]
