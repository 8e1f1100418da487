"""The kinds of alert, and what to do about each. Screens, routes and `zvonek doctor` all give this advice."""

from typing import NamedTuple


class Kind(NamedTuple):
    label: str
    meaning: str
    steps: tuple[str, ...]
    """The first must make sense alone: it is the one that a page or a chat message carries."""
    severity: str = "error"
    """In PagerDuty's words."""


KINDS = {
    "stalled": Kind(
        "Sending has stalled",
        "A due message or event has waited too long while nothing of its kind moved, or a critical one has at all.",
        (
            "Start a worker if none is alive, and restart those that are: they may hang.",
            "Read the workers' log for a job that keeps failing.",
            "If only critical messages are late, add a worker or raise ZVONEK_SEND_WINDOW.",
            "What waits is kept, and goes by itself unless it expires first.",
        ),
        "critical",
    ),
    "no_worker": Kind(
        "No worker is running",
        "No worker has written its heartbeat, so nothing is being sent.",
        (
            "Start `zvonek worker`, or `zvonek serve` if there is no Redis, and read its log if it stops again.",
            "Check that it has the same ZVONEK_DATABASE_URL as the web process, and that both clocks are right.",
        ),
        "critical",
    ),
    "provider_down": Kind(
        "A provider keeps failing",
        "A provider refuses our credentials, or has answered only with failures for too long.",
        (
            "Read the provider's words: mend the key or account if it refuses us, else see its status page.",
            "If they may be about the recipient, send yourself a test event. If that goes, this alert resolves.",
            "Messages are retried, or go to the next provider once the circuit opens. Sending resumes by itself.",
            "Afterwards, replay from the Failures page whatever ran out of retries.",
        ),
        "critical",
    ),
    "failure_rate": Kind(
        "Many messages are failing",
        "Too many of a channel's messages failed, or the latest of one template. Skips and dead devices do not count.",
        (
            "Open the Failures page, which groups them by cause.",
            "If one template is at fault, pause it while it is mended.",
            "Replay the failed messages once the cause is gone.",
        ),
    ),
    "bounce_rate": Kind(
        "Many messages are bouncing",
        "Too large a share bounced, or several in a row were blocked, overall or at one mailbox domain.",
        (
            "Read what the receiving side said on the bounced messages.",
            "If the addresses do not exist, pause the broadcast or template and find where the list came from.",
            "If one domain blocks us, check the Deliverability page, ask its postmaster, then replay what it blocked.",
        ),
    ),
    "complaint_rate": Kind(
        "People are reporting spam",
        "Too large a share was reported as spam. Gmail and Yahoo ask for under 0.1% and act at 0.3%.",
        (
            "Find the template or broadcast behind the complaints, and pause it.",
            "Check that its audience asked for it, and that the way to unsubscribe is easy to see.",
        ),
    ),
    "receipts_missing": Kind(
        "Receipts are not coming",
        "A provider that confirms deliveries has fallen silent, or has said nothing of most of our latest messages.",
        (
            "Check that the provider's webhook is on and points at ZVONEK_PUBLIC_URL, under /webhooks/.",
            "Check that the proxy and firewall let its calls through.",
            "Look at the provider's own activity page: an account under review takes mail and holds it.",
            "Do not resend. These messages may well have arrived.",
        ),
    ),
    "webhook_rejected": Kind(
        "Callbacks fail their signature",
        "Receipts are owed, and the latest callbacks have all failed the signature check.",
        (
            "Copy the provider's present key into its setting, which our answer to a refused callback names.",
            "Check that no proxy changes the body. ZVONEK_PUBLIC_URL must be the very address that the provider calls.",
        ),
    ),
    "intake_rejected": Kind(
        "The app's events are refused",
        "Calls with a valid key are being refused for one template, so its messages are never made.",
        (
            "Read the error under Refused calls on the Health page.",
            "Mend or roll back the app's release, or the template if a new version asks for more data.",
            "The app must post these events again: a refused call's data is not kept.",
        ),
    ),
    "webhook_failing": Kind(
        "The app's webhook is failing",
        "An endpoint of the app accepts nothing, keeps refusing some changes, has fallen far behind or answered 410.",
        (
            "Tell the app's developer that it hears of bounces and unsubscribes late or never. Sending is not held up.",
            "An admin can read its answers under Settings › Webhooks. A refused signature means a wrong secret.",
            "Once it is mended, an admin sends a test, and switches it on if it is off. What waits then goes at once.",
            "Changes wait for seven days. If the endpoint is retired, an admin removes the webhook.",
        ),
        "warning",
    ),
    "render_errors": Kind(
        "A template cannot be filled in",
        "Messages failed because their template does not work with their event's data.",
        (
            "Open a failed message to see the field and line, then mend the template or roll it back.",
            "Replay the failed messages. They take the version that is live then.",
        ),
    ),
    "unknown_outcomes": Kind(
        "Outcomes are unknown",
        "Messages were handed over and no answer came, so they may or may not have gone.",
        (
            "See whether the provider times out or workers are being killed, and mend that.",
            "Wait for receipts, which settle most of them.",
            "Replay the rest only if a duplicate is better than nothing.",
        ),
        "warning",
    ),
    "template_silent": Kind(
        "A template has gone quiet",
        "A template has no events at a weekday and hour when it reliably had many.",
        (
            "Ask whether the app was released or a scheduled job stopped, and whether its API key still works.",
            "Look under Refused calls on the Health page.",
            "If it is a holiday, snooze this. If the template is retired, archive it.",
        ),
        "warning",
    ),
    "storm": Kind(
        "The storm brake is on",
        "A template made far more messages than it ever does, and the excess is held.",
        (
            "Look at what is held on the Pauses page, and find out whether the app is in a loop.",
            "Release it, fold it into digests or discard it. It expires if nobody decides.",
        ),
    ),
    "ledger": Kind(
        "The books do not balance",
        "An event's messages differ from what its fan-out made, or the charts' counters from the messages.",
        (
            "Ask whether anybody changed the database by hand or restored a part of it.",
            "If nobody did, this is a fault in Zvonek: take a backup and report it.",
            "People whose messages are missing may not have been told. Ask the provider before sending again.",
        ),
    ),
    "dns": Kind(
        "A sending domain's DNS is wrong",
        "SPF, DMARC or a configured DKIM selector is missing or broken, so mail may be refused or filed as spam.",
        (
            "Open the Deliverability page or run `zvonek check-domain`, and publish the record it gives.",
            "Check again once the old record's time to live has passed.",
        ),
        "warning",
    ),
    "database_down": Kind(
        "The database is down",
        "Zvonek cannot use its database. It accepts and sends nothing, and no other check can run.",
        (
            "Check the database server, its disk space, its limit on connections and the network to it.",
            "Zvonek reconnects by itself. The API answers 503 meanwhile, so the app must post those events again.",
        ),
        "critical",
    ),
}
