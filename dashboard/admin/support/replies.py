"""Puts together the replies that support can copy for a customer: what happened then, and how things stand now."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from babel.dates import format_date, format_time

from dashboard.admin.support import reply_words as words
from pipeline.base import clock
from pipeline.intake.local_time import starts_at
from pipeline.models.recipients import Recipient
from pipeline.models.refusals import RefusedCall
from pipeline.models.tracking import Suppression
from pipeline.support.answers import Answer, Outlook
from pipeline.support.fates import Fate, Unsubscribe
from templates_store.documents.catalogues import LANGUAGES, PluralText, Text, language_for
from templates_store.documents.channels import CHANNEL_SPECS
from templates_store.documents.locales import babel_locale


class Sentence(NamedTuple):
    text: Text | PluralText
    when: datetime | None = None
    subject: str | None = None
    days: int = 0


class Reply(NamedTuple):
    texts: dict[str, str]
    """By language."""
    language: str
    """The customer's own, or English."""


WAITING = {
    **dict.fromkeys(("retry", "provider_down", "paused", "storm"), words.DELAYED),
    "queued": words.ON_ITS_WAY,
    "scheduled": words.SCHEDULED,
    "digest": words.COLLECTED,
    "quiet_hours": words.QUIET_HOURS,
    "cap": words.CAPPED,
}
ENDED = {
    **dict.fromkeys(("rejected", "retries_exhausted", "render_error", "internal_error"), words.OUR_FAULT),
    **dict.fromkeys(("no_answer", "worker_lost", "restored"), words.UNSURE),
    "expired": words.EXPIRED,
    "already_read": words.ALREADY_READ,
    "other_channel": words.OTHER_CHANNEL,
    "duplicate": words.DUPLICATE,
    "cancelled": words.CANCELLED,
    "condition": words.CONDITION_NOT_MET,
    "engaged": words.ALREADY_SEEN,
    "goal_reached": words.ALREADY_DONE,
    "muted": words.MUTED,
    "cap": words.OVER_THE_CAP,
}
BOUNCED = {
    "hard_bounce": words.NO_SUCH_ADDRESS,
    "soft_bounce": words.MAILBOX_FULL,
    "blocked": words.BLOCKED,
    "dropped": words.DROPPED,
}
# For each obstacle that can pass: what is said of it once it has, and while it lasts.
OBSTACLES = {
    **dict.fromkeys(("no_provider", "not_allowed"), (words.WAS_NOT_OFFERED, words.NOT_OFFERED)),
    "no_address": (words.HAD_NO_CONTACT, words.NO_CONTACT),
    "invalid_address": (words.HAD_NO_CONTACT, words.MISTYPED_CONTACT),
    "dead_device": (words.DEVICE_GONE, words.NO_DEVICE),
    "not_opted_in": (words.HAD_NOT_ASKED, words.ONLY_ON_REQUEST),
}
# For each reason of a suppression: its cause, and what would end it.
SUPPRESSIONS = {
    "hard_bounce": (words.NO_SUCH_ADDRESS, words.CHECK_DETAILS),
    "soft_bounces": (words.MAILBOX_FULL, words.CHECK_DETAILS),
    "manual": (words.STOPPED, words.CONFIRM_ADDRESS),
    "complaint": (words.MARKED_AS_SPAM, words.CONFIRM_IN_WRITING),
    "opt_out": (words.ADDRESS_UNSUBSCRIBED, words.ESSENTIAL_STILL_GO),
}
_FOR_SMS: dict[Text, Text] = {
    words.NO_SUCH_ADDRESS: words.NO_SUCH_NUMBER,
    words.MAILBOX_FULL: words.PHONE_UNREACHABLE,
    words.ESSENTIAL_STILL_GO: words.TEXT_START,
}
_BEST_FIRST = ("delivered", "sent", "sending", "waiting", "unknown", "bounced", "failed", "skipped")


def for_message(person: Recipient, fate: Fate, outlook: Outlook | None) -> Reply:
    return _reply(person, *_story(fate, outlook))


def for_answer(person: Recipient, answer: Answer, retention: timedelta) -> dict[str, Reply]:
    """A reply for each channel on which the last request made a message, or else one under the empty name."""
    event, now = answer.event, [each for outlook in _in_the_way(answer) for each in _standing(outlook)]
    if answer.refusal:
        return {"": _reply(person, Sentence(words.REFUSED, answer.refusal.at), *now)}
    if not event and answer.passed_over:
        return {"": _reply(person, Sentence(words.CONDITION_NOT_MET), *now)}
    if not event:
        never = Sentence(words.NEVER_REQUESTED, days=max(retention.days, 1))
        return {"": _reply(person, never, *(now or [Sentence(words.TRY_AGAIN)]))}
    if not answer.fates:
        starts = starts_at(event, person.timezone)
        planned = words.SCHEDULED if starts > clock.now() else words.ON_ITS_WAY
        said = [Sentence(words.CANCELLED)] if event.cancelled_at else now or [Sentence(planned, starts)]
        return {"": _reply(person, *said)}
    last, found = Sentence(words.LAST_REQUEST, event.created_at), dict[str, Reply]()
    # Of a person's devices, the one that fared best speaks for push.
    for fate in sorted(answer.fates, key=_rank):
        if (channel := fate.message.channel) not in found:
            outlook = answer.outlooks.get(channel)
            since = _standing(outlook) if outlook and outlook in _in_the_way(answer) else ()
            found[channel] = _reply(person, last, *_story(fate, outlook), *_about_newer(answer), *since)
    return found


def for_refusal(call: RefusedCall) -> Reply:
    return _reply(None, Sentence(words.REFUSED, call.at))


def for_unknown_address() -> Reply:
    return _reply(None, Sentence(words.UNKNOWN_ADDRESS))


def for_suppression(suppression: Suppression, address_key: str) -> Reply:
    return _reply(None, *_suppressed(suppression, "email" if "@" in address_key else "sms"))


def ask_for_a_new_one(person: Recipient) -> Reply:
    return _reply(person, Sentence(words.ASK_FOR_A_NEW_ONE))


def _about_newer(answer: Answer) -> list[Sentence]:
    if answer.passed_over:
        return [Sentence(words.NEWER_FOR_OTHERS)]
    return [] if answer.unnamed_refusal else [Sentence(words.NONE_NEWER)]


def _rank(fate: Fate) -> int:
    return _BEST_FIRST.index(fate.carrier.status) if fate.carrier.status in _BEST_FIRST else 0


def _in_the_way(answer: Answer) -> list[Outlook]:
    """The outlooks that would stop a new message, if no channel would let it through."""
    outlooks = list(answer.outlooks.values())
    return outlooks if all(each.verdict.action == "skip" for each in outlooks) else []


def _story(fate: Fate, outlook: Outlook | None) -> Iterator[Sentence]:
    carrier, reason = fate.carrier, fate.carrier.reason or ""
    sent_at = carrier.sent_at or carrier.dated_at
    if carrier.status == "sending":
        yield Sentence(words.ON_ITS_WAY)
    elif carrier.status == "waiting":
        # Held in the queue, it stands by for the channel before it.
        stands_by = carrier.held and reason == "queued"
        yield Sentence(words.OTHER_CHANNEL if stands_by else WAITING[reason], carrier.ready_at)
    elif carrier.provider == "capture":
        yield from (Sentence(words.NOT_SENT), Sentence(words.WAS_NOT_OFFERED))
    elif not reason:
        yield Sentence(words.SENT_IN_DIGEST if fate.is_digested else words.SENT, sent_at)
        if fate.is_only_counted:
            yield Sentence(words.ONLY_COUNTED)
        elif carrier.channel == "email":
            yield Sentence(words.LOOK_IN_SPAM)
    elif reason in ENDED:
        yield Sentence(ENDED[reason])
    else:
        opening = words.NOT_SENT if carrier.status == "skipped" else words.NOT_DELIVERED
        yield Sentence(words.DIGEST_NOT_DELIVERED if fate.is_digested else opening, sent_at)
        yield from _cause(fate, outlook)
        if outlook and (reason not in BOUNCED or reason == "hard_bounce" or outlook.verdict.action == "skip"):
            yield from _standing(outlook)


def _cause(fate: Fate, outlook: Outlook | None) -> Iterator[Sentence]:
    channel, reason = fate.carrier.channel, fate.carrier.reason or ""
    if reason in BOUNCED:
        yield _on(channel, BOUNCED[reason])
    elif reason == "suppressed":
        yield _suppressed(fate.suppression, channel)[0] if fate.suppression else Sentence(words.STOPPED)
    elif reason == "opted_out":
        yield _turned_off(fate.unsubscribe)
    elif not outlook or outlook.verdict.reason != reason:
        is_other_kind = reason == "dead_device" and not _has_devices(channel)
        yield Sentence(words.HAD_NO_CONTACT if is_other_kind else OBSTACLES[reason][0])


def _has_devices(channel: str) -> bool:
    """In the customer's sense of the word."""
    return (CHANNEL_SPECS[channel].address, CHANNEL_SPECS[channel].device_noun) == ("device", "device")


def _standing(outlook: Outlook) -> list[Sentence]:
    """What is in the way now. A wait is not: the message would still go."""
    reason = outlook.verdict.reason or ""
    if outlook.verdict.action != "skip":
        return [Sentence(words.DELAYED if WAITING.get(reason) == words.DELAYED else words.NOTHING_IN_THE_WAY)]
    if reason == "suppressed":
        return _suppressed(outlook.suppression, outlook.channel) if outlook.suppression else [Sentence(words.STOPPED)]
    if reason == "opted_out":
        return [_turned_off(outlook.unsubscribe), Sentence(words.OFFER_TO_TURN_ON)]
    if reason == "cap":
        return [Sentence(words.CAP_LEAVES_OUT)]
    if reason == "no_address" and _has_devices(outlook.channel):
        return [Sentence(words.NO_DEVICE)]
    return [Sentence(OBSTACLES[reason][1] if reason in OBSTACLES else ENDED[reason])]


def _suppressed(suppression: Suppression, channel: str) -> list[Sentence]:
    return [_on(channel, text) for text in SUPPRESSIONS[suppression.reason]]


def _turned_off(unsubscribe: Unsubscribe | None) -> Sentence:
    if unsubscribe is None:
        return Sentence(words.TURNED_OFF)
    change = unsubscribe.change
    if unsubscribe.subject:
        return Sentence(words.TURNED_OFF_BY_LINK_IN, change.at, unsubscribe.subject)
    if change.message_id or change.way == "one_click":
        return Sentence(words.TURNED_OFF_BY_LINK, change.at)
    in_settings = change.way == "preference_centre"
    return Sentence(words.TURNED_OFF_IN_SETTINGS if in_settings else words.TURNED_OFF_AT, change.at)


def _on(channel: str, text: Text) -> Sentence:
    return Sentence(_FOR_SMS.get(text, text) if channel == "sms" else text)


def _reply(person: Recipient | None, *sentences: Sentence) -> Reply:
    """A sentence that holds for then and for now is said once."""
    locale, zone = (person.locale, person.timezone) if person else (None, None)
    texts = {}
    for language in LANGUAGES:
        # Their own region's way of writing dates, as for en-GB.
        dates_in = locale if locale and language_for(locale, "") == language else language
        texts[language] = " ".join(
            words.CATALOGUE.say(
                text, language, when=when and _moment(when, dates_in, zone), subject=subject, count=days
            )
            for text, when, subject, days in dict.fromkeys(sentences)
        )
    return Reply(texts, language_for(locale))


def _moment(moment: datetime, locale: str, zone: str | None) -> str:
    """A time on the person's own clock. If we do not know their zone, it says that it is UTC."""
    local, style = moment.astimezone(clock.zone(zone)), babel_locale(locale)
    time = format_time(local.time(), "short", locale=style)
    return f"{format_date(local.date(), 'long', locale=style)} ({time}{'' if zone else ' UTC'})"
