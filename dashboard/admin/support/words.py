"""Sentences for what only the support screens show."""

from collections.abc import Mapping, Sequence
from itertools import islice

from dashboard.web import wording
from pipeline.models.access import AuditEntry
from pipeline.models.recipients import Device, RecipientChange
from pipeline.models.tracking import Suppression
from pipeline.providers.registry import DEVICE_PROVIDERS
from pipeline.recipients.categories import name_from_key
from pipeline.recipients.choices import yeses
from pipeline.recipients.opt_outs import ERASURE, OptOut
from pipeline.recipients.preferences import ANY, MUTE_LINK, changed_choices, patch_between
from pipeline.runtime.audit_actions import Action, action_of
from pipeline.support.fates import Fate
from pipeline.support.merging import MERGE
from pipeline.support.reach import Reach
from templates_store.documents.channels import CHANNEL_SPECS, DEVICE_CHANNELS

MATCHES = {
    "id": "Recipient id",
    "merged": "The id of a recipient merged into them",
    "address": "Address",
    "former_address": "A former address",
    "written_to": "We once wrote to them there",
    "name": "Name",
    "address_start": "Start of the address",
}
_WAYS = {
    "api": "through the API",
    "event": "with an event",
    "import": "in an import",
    "one_click": "with their mail program's unsubscribe button",
    "unsubscribe_link": "by the unsubscribe link",
    "preference_centre": "on their preferences page",
    MUTE_LINK: "by the mute link",
    MERGE: "in a merge",
    "kept_opt_out": "keeping the opt-out of an erased person who had this address",
}
_WAYS_IN_A_MESSAGE = _WAYS | {"preference_centre": "through the settings link"}
# What `wording.REASONS` says in the present tense, and may no longer be so.
_AS_IT_WAS = {
    "no_provider": "No provider was set up for this channel.",
    "no_address": "We had no address for this person on this channel.",
    "invalid_address": "The address that we had could not be right.",
    "suppressed": "The address was on the suppression list.",
    "not_allowed": "This installation sent only to its allow-list.",
    "other_channel": "It was left to another channel.",
    "not_opted_in": "Its category needed a yes, and this person had not given one.",
    "muted": "Its thread was muted for this person.",
}
_FIELDS = {"email": "e-mail address", "phone": "phone number", "timezone": "time zone"}
_NO_ADDRESS = {
    "email": "We have no e-mail address for them.",
    "sms": "We have no phone number for them.",
    **{each: f"No {CHANNEL_SPECS[each].device_noun} of theirs takes notifications." for each in DEVICE_CHANNELS},
}
_REACHED = {
    "inapp": "We can reach their inbox.",
    **{each: f"We can reach their {CHANNEL_SPECS[each].device_noun}s." for each in DEVICE_CHANNELS},
}


def outcome(status: str, reason: str | None) -> str:
    """What a message's status says, in words that stay true."""
    return _AS_IT_WAS.get(reason or "") or wording.outcome(status, reason).sentence


def advice(fate: Fate, obstacle_now: str | None) -> str:
    """What to do about a message. Nothing, if it met an obstacle that has gone since."""
    carrier = fate.carrier
    if carrier.provider == "capture":
        return "It was only captured here."
    has_passed = carrier.reason in _AS_IT_WAS and carrier.reason != obstacle_now
    is_about_spam = carrier.status == "delivered" and carrier.channel != "email"
    return "" if has_passed or is_about_spam else wording.outcome(carrier.status, carrier.reason).advice


def way_in_a_message(change: RecipientChange) -> str:
    return _WAYS_IN_A_MESSAGE[change.way]


def lets_mandatory_through(address: str, suppressions: Sequence[Suppression]) -> bool:
    return "@" in address and [each.reason for each in suppressions] == ["opt_out"]


def suppression_sentence(address: str, suppressions: Sequence[Suppression]) -> str:
    if lets_mandatory_through(address, suppressions):
        return f"We send only mandatory messages to {address}."
    return f"We do not send to {address}."


def action_sentence(entry: AuditEntry) -> tuple[str, str]:
    """Returns the tone and the sentence for what staff did. Entries of release 0.1.0 have no details."""
    address = entry.subject if "@" in entry.subject or "+" in entry.subject else "their address"
    details = entry.details or {}
    match action_of(entry.action):
        case Action.SUPPRESSION_ADDED:
            return "bad", f"{address} was suppressed."
        case Action.SUPPRESSION_LIFTED:
            reason = f" as “{wording.SUPPRESSIONS[details['reason']].label}”" if details else ""
            return "good", f"The suppression of {address}{reason} was lifted."
        case Action.SUPPRESSION_NOT_LIFTED:
            provider = wording.PROVIDERS[details["provider"]] if details else "the provider"
            return "warn", f"The suppression of {address} could not be lifted at {provider}."
        case _:
            return "info", "A message was sent again."


def reach_sentence(channel: str, reach: Reach) -> str:
    if reach.obstacle is None:
        return _REACHED.get(channel) or f"We can reach them at {reach.address}."
    if reach.obstacle == "suppressed":
        return suppression_sentence(reach.address or "", reach.suppressions)
    particular = {
        "no_address": _NO_ADDRESS.get(channel),
        "invalid_address": f"“{reach.address}” cannot be right. Have it corrected in the app.",
        "opted_out": "They have turned off all but mandatory messages.",
    }
    return particular.get(reach.obstacle) or wording.REASONS[reach.obstacle].sentence


def device_noun(device: Device) -> str:
    return CHANNEL_SPECS[DEVICE_PROVIDERS[device.provider].channels[0]].device_noun


def devices_heading(devices: Sequence[Device]) -> str:
    return " and ".join(sorted({f"{device_noun(each)}s" for each in devices})).capitalize()


def category_name(key: str, names: Mapping[str, str]) -> str:
    return "Everything" if key == ANY else names.get(key) or name_from_key(key)


def change_sentences(change: RecipientChange, categories: Mapping[str, str]) -> list[str]:
    old, new = change.change["old"], change.change["new"]
    if change.field == MERGE:
        return [f"Recipient {old} was merged into {new}."]
    if change.way == MERGE and change.field != "preferences":
        return [f"The merged recipient's {_FIELDS[change.field]}, {old}, is no longer used."]
    if change.field != "preferences":
        what = f"Their {_FIELDS.get(change.field, change.field)}"
        if old and new:
            return [f"{what} changed from {old} to {new}."]
        return [f"{what} was set to {new}." if new else f"{what}, {old}, was removed."]
    sentences = []
    for category, channel, wanted in changed_choices(old, new):
        name, where = category_name(category, categories), wording.CHANNELS.get(channel, "every channel")
        if (category, channel) in yeses(new):
            sentences.append(f"Yes given to {name} for {where}.")
        elif wanted and (category, channel) in yeses(old):
            sentences.append(f"Yes to {name} for {where} taken back.")
        else:
            sentences.append(f"{name} turned {'on' if wanted else 'off'} for {where}.")
    for category, frequency in patch_between(old.get("digests", {}), new.get("digests", {})).items():
        how = f"as a {frequency} digest" if frequency else "as it happens"
        sentences.append(f"{category_name(category, categories)} set to come by e-mail {how}.")
    mutes = patch_between(old.get("muted", {}), new.get("muted", {}))
    sentences += [f"The thread {topic} was {'muted' if on else 'unmuted'}." for topic, on in islice(mutes.items(), 10)]
    if len(mutes) > 10:
        sentences.append("More threads changed with them.")
    if old.get("quiet_hours") != (quiet := new.get("quiet_hours")):
        sentences.append(f"Quiet hours set from {quiet['from']} to {quiet['to']}." if quiet else "Quiet hours removed.")
    return sentences


def opt_out_sentence(opt_out: OptOut) -> str:
    if opt_out.way == ERASURE:
        return f"A person who had {opt_out.address_key} and is now erased had turned it off."
    return f"Another recipient unsubscribed {opt_out.address_key} {_WAYS[opt_out.way]}."


def change_origin(change: RecipientChange) -> str:
    return ", ".join(filter(None, (f"by {change.actor}", _WAYS.get(change.way))))
