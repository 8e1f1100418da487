"""The labels and explanations of statuses, reasons and other codes."""

from typing import NamedTuple

from pipeline.runtime import labels

CHANNELS, DEVICES, PROVIDERS = labels.CHANNELS, labels.DEVICES, labels.PROVIDERS


class Words(NamedTuple):
    label: str
    sentence: str
    advice: str = ""


TONES = {
    "waiting": "wait",
    "sending": "wait",
    "sent": "info",
    "delivered": "good",
    "digested": "info",
    "skipped": "quiet",
    "bounced": "bad",
    "failed": "bad",
    "unknown": "warn",
}
STATUSES = {
    "waiting": Words("Waiting", "It has not been sent yet."),
    "sending": Words("Sending", "It is being handed to the provider."),
    "sent": Words("Sent", "The provider took it. No delivery has been confirmed."),
    "delivered": Words("Delivered", "It arrived.", "If they cannot find it, ask them to look in their spam folder."),
    "digested": Words("In a digest", "It was put into a digest."),
    "skipped": Words("Skipped", "It was not sent, on purpose."),
    "bounced": Words("Bounced", "It was refused at the other end."),
    "failed": Words("Failed", "It could not be sent."),
    "unknown": Words("Unknown", "We never learned whether it went."),
}
_ASK = "Ask whether it arrived before sending it again."
_REPLAY = "On-call can replay it once the cause is mended."
REASONS = {
    "queued": Words("In the queue", "It is waiting for its turn."),
    "scheduled": Words("Scheduled", "It is set to go later."),
    "retry": Words("Will be retried", "The last attempt did not work, and we will try again."),
    "provider_down": Words("Provider down", "The provider is not working. It will go when the provider is back."),
    "digest": Words("Waiting for a digest", "It is being collected into a digest."),
    "quiet_hours": Words("Quiet hours", "It waits until this person's quiet hours end."),
    "cap": Words("Over the cap", "This person has had as many messages as the cap allows, so it goes later."),
    "paused": Words("Paused", "Sending is paused.", "It goes when on-call resumes."),
    "storm": Words("Storm brake", "The template sent far more than usual, so the rest is held.", "On-call decides."),
    "no_provider": Words("No provider", "No provider is set up for this channel.", "Ask an admin to set one up."),
    "no_address": Words("No address", "We have no address for this person on this channel.", "The app must give one."),
    "invalid_address": Words("Unusable address", "The address cannot be right.", "Have it corrected in the app."),
    "suppressed": Words(
        "Suppressed", "The address is on the suppression list.", "See why, and lift it if that is past."
    ),
    "opted_out": Words("Opted out", "This person chose not to get these.", "Change that only at their request."),
    "already_read": Words("Already read", "They had read it in the app, so it was not repeated."),
    "other_channel": Words("Other channel", "It reached them on another channel."),
    "duplicate": Words("Duplicate", "The same message was meant for them under another recipient id as well."),
    "cancelled": Words("Cancelled", "It was called off before it went."),
    "not_allowed": Words("Not on the allow-list", "This installation sends only to its allow-list."),
    "condition": Words("Condition not met", "It goes only if a condition holds, and for this person it did not."),
    "engaged": Words("Already engaged", "It follows up a message that was recorded as opened, clicked or read."),
    "goal_reached": Words("Goal reached", "The app reported that they had done what it was meant to bring about."),
    "not_opted_in": Words(
        "Not opted in", "Its category needs a yes, and this person has not given one.", "Add one only at their request."
    ),
    "muted": Words("Muted", "Its thread is muted for this person.", "Unmute it only at their request."),
    "hard_bounce": Words("No such address", "The address does not exist, so we stopped using it.", "Ask for another."),
    "soft_bounce": Words(
        "Mailbox unavailable", "The mailbox is full or out of reach for now.", "Later mail may arrive."
    ),
    "blocked": Words(
        "Blocked", "The receiving side refused it, though the address may be fine.", "If many are, tell on-call."
    ),
    "dropped": Words("Dropped", "The provider chose not to send it, most often because it lists the address."),
    "rejected": Words("Rejected", "The provider refused this message.", _REPLAY),
    "retries_exhausted": Words("Out of retries", "Every attempt failed.", _REPLAY),
    "expired": Words(
        "Expired", "It could not be sent in time, and would be out of date.", "They can ask for a new one."
    ),
    "render_error": Words("Template error", "The template could not be filled in with this event's data.", _REPLAY),
    "internal_error": Words("Fault in Zvonek", "Zvonek ran into a fault of its own with this message.", _REPLAY),
    "dead_device": Words("Device gone", "The device or chat hook takes no more messages, so we stopped using it."),
    "no_answer": Words("No answer", "The provider got it and never answered, so it may have gone.", _ASK),
    "worker_lost": Words("Worker lost", "Our worker stopped while handing it over, so it may have gone.", _ASK),
    "restored": Words("Restored from backup", "It was unfinished in a backup, so it may have gone since.", _ASK),
}
_SKIPPED_BY_CAP = Words("Over the cap", "It is left out, since this person has had as many messages as a cap allows.")
RECEIPTS = {
    "not_applied": "The provider reported something that Zvonek could not apply.",
    "accepted": "The provider began to deliver it.",
    "deferred": "The receiving server asked to try later. The provider keeps trying.",
    "delivered": "The receiving side accepted it.",
    "hard_bounce": "The receiving side says that the address does not exist.",
    "soft_bounce": "The receiving side could not take it.",
    "blocked": "The receiving side blocked it.",
    "dropped": "The provider dropped it.",
    "opened": "Opened.",
    "machine_opened": "Fetched by a mail privacy service or a scanner, which does not mean that it was read.",
    "clicked": "A link was clicked.",
    "machine_clicked": "A link was fetched by what looks like a scanner, which does not count as a click.",
    "complained": "Reported as spam.",
    "unsubscribed": "They unsubscribed through the provider.",
}
MARKS = {
    "opened": "Opened",
    "machine_opened": "Opened by a machine",
    "clicked": "Clicked",
    "machine_clicked": "Clicked by a machine",
    "complained": "Reported as spam",
    "unsubscribed": "Unsubscribed",
    "converted": "Led to the goal",
}
SUPPRESSIONS = {
    "hard_bounce": Words("No such address", "The receiving side said that the address does not exist."),
    "soft_bounces": Words("Keeps bouncing", "Five messages running bounced, over a week or more."),
    "complaint": Words("Reported spam", "They reported one of our messages as spam."),
    "opt_out": Words("Opted out", "This address was unsubscribed. Mandatory e-mail still goes."),
    "manual": Words("Added by hand", "Somebody chose to stop sending to it."),
}
ROLES = {
    "editor": Words("Editor", "Edits, translates and publishes templates; sends broadcasts; sees charts."),
    "support": Words("Support", "Looks up people and messages, and fixes one person's trouble."),
    "oncall": Words("On-call", "Sees charts, alerts and messages; pauses and replays."),
    "admin": Words("Admin", "Everything, including staff, keys and erasure."),
}
SCOPES = {
    "send": Words("Send", "Post and cancel events; write recipients, preferences and topics."),
    "read": Words("Read", "Read events, messages, recipients and statistics."),
    "manage": Words("Manage", "Change templates, suppressions and policy; pause, replay and erase."),
    "metrics": Words("Metrics", "Read /metrics."),
}


def outcome(status: str, reason: str | None = None) -> Words:
    if (status, reason) == ("skipped", "cap"):
        return _SKIPPED_BY_CAP
    return REASONS[reason] if reason else STATUSES[status]
