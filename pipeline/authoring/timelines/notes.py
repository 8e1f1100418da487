"""Warns of a timeline that will not do what it reads like."""

from collections.abc import Iterator

from sqlalchemy import Connection

from pipeline.recipients.goals import reported_names
from pipeline.runtime import labels
from pipeline.runtime.service import Service
from templates_store.base.errors import Problem
from templates_store.base.spelling import did_you_mean
from templates_store.documents.document import Document

FIELD = "follow-ups"


def timeline_warnings(
    conn: Connection, service: Service, key: str, document: Document, live: Document | None
) -> list[Problem]:
    texts = [
        f"“unless {unless}” {gap}"
        for unless in dict.fromkeys(step.unless for step in document.follow_ups)
        if unless and (gap := _gap_in_measuring(service, document, unless))
    ]
    texts += _other_categories(conn, service, key, document)
    texts += _unreported(conn, document.goal)
    if live and (live.follow_ups or live.goal) and (live.follow_ups, live.goal) != (document.follow_ups, document.goal):
        texts.append(
            "the new timeline is for new events. People who are in it already go on by the old one, "
            "whose steps you can stop from the Follow-ups tab after publishing"
        )
    return [Problem(text, field=FIELD) for text in texts]


def _gap_in_measuring(service: Service, document: Document, unless: str) -> str | None:
    channels, never = {rule.channel for rule in document.rules}, "can stop nobody, because"
    if unless == "read":
        return None if "inapp" in channels else f"{never} only an in-app message is read, and this template sends none"
    if "email" not in channels:
        return f"{never} only an e-mail is {unless}, and this template sends none"
    counted = "opens" if unless == "opened" else "clicks"
    if not (document.tracking.clicks or (unless == "opened" and document.tracking.opens)):
        return f"{never} this template does not count {counted}. Turn that on under Rules"
    providers = service.providers["email"]
    silent = [labels.PROVIDERS[each.name] for each in providers if not each.tracks]
    if not silent or service.settings.tracking == "own":
        return None
    remedy = "An admin can turn on Zvonek’s own tracking"
    if len(silent) == len(providers):
        return f"{never} no {counted} are reported for mail through {' or '.join(silent)}. {remedy}"
    return f"stops nobody whose mail goes through {' or '.join(silent)}, where no {counted} are reported. {remedy}"


def _other_categories(conn: Connection, service: Service, key: str, document: Document) -> Iterator[str]:
    """A template without a category is its own, so this is what a timeline does unless somebody thinks of it."""
    if document.mandatory or not (keys := {step.template for step in document.follow_ups} - {key}):
        return
    later = service.versions.live_by_key(conn, keys).values()
    apart = [each for each in later if each.category != (document.category or key) and not each.document.mandatory]
    if names := ", ".join(sorted(f"“{each.document.name or each.key}”" for each in apart)):
        yield (
            f"somebody who unsubscribes from this template still gets {names}. "
            "To stop the whole timeline for them, give its templates one category under Rules"
        )


def _unreported(conn: Connection, goal: str | None) -> Iterator[str]:
    if goal and goal not in (known := reported_names(conn)):
        hint = did_you_mean(goal, known)
        yield f"the goal stops nobody until the app reports it, and there is no recent report of `{goal}`{hint}"
