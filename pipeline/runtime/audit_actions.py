"""Everything that the audit log records, and how each entry reads."""

from enum import Enum, auto


class About(Enum):
    """What an entry's subject is. A recipient, a template and a member of staff may go by the same name."""

    RECIPIENT = auto()
    """A recipient's id. Empty once the person is erased."""
    ADDRESS = auto()
    """An address's key, or its hash if the person was erased before. Empty if they were erased afterwards."""
    STAFF = auto()
    TEMPLATE = auto()
    TOPIC = auto()
    EVENT = auto()
    BROADCAST = auto()
    ALERT = auto()
    SCOPE = auto()
    """The scope of a pause."""
    TEXT = auto()
    """A name that needs no look-up, such as a file's."""
    NOTHING = auto()
    """The sentence names no subject."""


class Action(Enum):
    """A member's name, in lower case, is stored as the entry's code, so renaming one needs a migration.

    The sentences are free to change. Each detail names one of the entry's values, and is left out without that value.
    """

    def __init__(self, sentence: str, about: About, *details: str) -> None:
        self.sentence, self.about, self.details = sentence, about, details

    @property
    def code(self) -> str:
        return self.name.lower()

    # People
    RECIPIENT_FOUND = "found {subject} in a search", About.RECIPIENT
    RECIPIENT_VIEWED = "looked at {subject}", About.RECIPIENT
    RECIPIENT_EXPORTED = "exported the data of {subject}", About.RECIPIENT
    RECIPIENT_MERGED = "merged another recipient into {subject}", About.RECIPIENT, "Merged id: {merged_id}"
    RECIPIENT_ERASED = "erased a person", About.NOTHING
    RECIPIENT_ERASED_AND_SUPPRESSED = "erased a person, and suppressed their addresses", About.NOTHING
    PREFERENCES_CHANGED = "changed the preferences of {subject}", About.RECIPIENT
    TIMEZONE_CHANGED = "changed the time zone of {subject}", About.RECIPIENT
    DEVICE_REMOVED = "removed a device of {subject}", About.RECIPIENT
    MESSAGE_VIEWED = "looked at a message to {subject}", About.RECIPIENT, "Message {message_id}"
    MESSAGE_RESENT = "resent a message to {subject}", About.RECIPIENT
    DIGEST_SENT_EARLY = "sent a digest early to {subject}", About.RECIPIENT, "Message {message_id}"
    FOLLOW_UPS_STOPPED = "stopped follow-ups for {subject}", About.RECIPIENT, "Follow-ups: {follow_ups}"
    EVENT_VIEWED = "looked at the event {subject}", About.EVENT
    ATTACHMENT_DOWNLOADED = "downloaded an attachment of the event {subject}", About.EVENT, "Attachment {number}"

    # Suppressions
    SUPPRESSION_ADDED = "suppressed {subject}", About.ADDRESS, "Reason: {reason}"
    SUPPRESSION_LIFTED = "lifted a suppression of {subject}", About.ADDRESS, "Reason: {reason}"
    SUPPRESSION_NOT_LIFTED = (
        "could not lift the suppression of {subject} at the provider",
        About.ADDRESS,
        "Provider: {provider}",
    )
    SUPPRESSIONS_PULLED = "pulled the suppressions of {subject}", About.TEXT
    SUPPRESSIONS_IMPORTED = "imported suppressions from {subject}", About.TEXT, "Rows: {rows}"
    SUPPRESSIONS_EXPORTED = "exported all suppressions", About.NOTHING

    # Audience
    RECIPIENTS_IMPORTED = (
        "imported recipients from {subject}",
        About.TEXT,
        "Rows: {rows}",
        "Into the topic {topic}",
        "Answers: {answers}",
        "Merging: {merging}",
    )
    RECIPIENTS_EXPORTED = "exported all recipients", About.NOTHING
    IMPORT_STOPPED = "stopped the import of {subject}", About.TEXT
    TOPIC_CREATED = "created the topic {subject}", About.TOPIC
    TOPIC_RENAMED = "renamed the topic {subject}", About.TOPIC, "New name: {name}"
    TOPIC_DELETED = "deleted the topic {subject}", About.TOPIC, "Members: {members}"
    TOPIC_VIEWED = "looked at the members of {subject}", About.TOPIC
    SEGMENT_DEFINED = "set who is in {subject}", About.TOPIC, "Members: {members}"
    SEGMENT_SAMPLED = "looked at people who fit a condition", About.NOTHING, "Shown: {people} of {members}"
    TOPIC_EXPORTED = "exported the members of {subject}", About.TOPIC
    TOPIC_MEMBERS_ADDED = "added people to the topic {subject}", About.TOPIC, "New members: {members}"
    TOPIC_MEMBER_REMOVED = "took {subject} out of a topic", About.RECIPIENT, "Topic: {topic}"
    CATEGORY_SET = "changed who gets the category {subject}", About.TEXT, "Now: {category_kind}"
    CATEGORY_DESCRIBED = "described the category {subject}", About.TEXT, "Language: {locale}", "Name: {name}"
    BROADCAST_CONFIRMED = "confirmed the broadcast {subject}", About.BROADCAST, "To the topic {topic}"
    BROADCAST_RESCHEDULED = (
        "rescheduled the broadcast {subject}",
        About.BROADCAST,
        "For {local_time}",
        "Time zone: {timezone}",
    )
    BROADCAST_CORRECTED = "corrected the broadcast {subject}", About.BROADCAST
    BROADCAST_FOLLOW_UPS_CANCELLED = (
        "cancelled the follow-ups of the broadcast {subject}",
        About.BROADCAST,
        "Messages stopped: {messages}",
    )
    BROADCAST_CANCELLED = "cancelled the broadcast {subject}", About.BROADCAST, "Messages stopped: {messages}"

    # Templates
    TEMPLATE_CREATED = "created the template {subject}", About.TEMPLATE
    TEMPLATE_ARCHIVED = "archived the template {subject}", About.TEMPLATE
    TEMPLATE_RESTORED = "restored the template {subject}", About.TEMPLATE
    FOLLOW_UP_STEP_STOPPED = (
        "stopped a follow-up of {subject}",
        About.TEMPLATE,
        "Sends: {follow_up}",
        "Events: {events}",
    )
    TEMPLATE_TESTED = "sent a test of {subject}", About.TEMPLATE, "To {to}", "Channel: {channel}"
    TEST_CODE_SENT = "asked for a code to receive tests", About.NOTHING, "Channel: {channel}"
    TEST_DESTINATION_VERIFIED = "verified a destination for tests", About.NOTHING, "Channel: {channel}"
    TEMPLATE_PUBLISHED = "published {subject}", About.TEMPLATE, "Version {version}"
    TEMPLATE_ROLLED_BACK = "rolled back {subject}", About.TEMPLATE, "Version {version}"
    TEMPLATE_NOT_UPGRADED = "kept the old version of {subject}", About.TEMPLATE
    EXPERIMENT_STARTED = "started an experiment on {subject}", About.TEMPLATE, "Version {version}", "On {share}%"
    EXPERIMENT_STOPPED = "stopped the experiment on {subject}", About.TEMPLATE, "Withdrew version {version}"
    EXPERIMENT_FINISHED = "finished the experiment on {subject}", About.TEMPLATE, "Kept version {version}"
    EXPERIMENT_REFRESHED = "refreshed the experiment on {subject}", About.TEMPLATE, "Version {version}"
    DRAFT_EDITED = "edited the draft of {subject}", About.TEMPLATE
    DRAFT_IMPORTED = "imported the draft of {subject}", About.TEMPLATE
    PUBLISHING_REQUESTED = "asked an admin to publish {subject}", About.TEMPLATE
    PUBLISHING_DECLINED = "declined to publish {subject}", About.TEMPLATE
    TRANSLATION_CONFIRMED = "confirmed a translation of {subject}", About.TEMPLATE, "Language: {locale}", "Text: {unit}"
    TRANSLATIONS_IMPORTED = "imported translations into {subject}", About.TEMPLATE, "Language: {locale}", "From {file}"
    BRAND_ADDED = "added the brand {subject}", About.TEXT
    BRAND_PUBLISHED = "changed the brand {subject}", About.TEXT, "Revision {revision}"
    BRAND_APPROVED = "approved the brand {subject} for templates with secrets", About.TEXT, "Revision {revision}"
    BRAND_IMPORTED = "imported the brand {subject} without publishing it", About.TEXT
    BRAND_IMPORT_DROPPED = "dropped what was imported for the brand {subject}", About.TEXT
    BRAND_DELETED = "deleted the brand {subject}", About.TEXT
    SHARED_ADDED = "added {subject}", About.TEXT
    SHARED_CHANGED = "changed {subject}", About.TEXT
    SHARED_DELETED = "deleted {subject}", About.TEXT
    BLOCK_TRANSLATION_CONFIRMED = "confirmed a translation of the block {subject}", About.TEXT, "Language: {locale}"
    IMAGE_UPLOADED = "uploaded the image {subject}", About.TEXT
    IMAGE_ARCHIVED = "archived the image {subject}", About.TEXT
    IMAGE_RESTORED = "restored the image {subject}", About.TEXT
    IMAGE_DELETED = "deleted the image {subject}", About.TEXT

    # Incidents
    PAUSED = "paused {subject}", About.SCOPE
    RESUMED = "resumed {subject}", About.SCOPE
    HELD_DISCARDED = (
        "discarded what waited under the pause of {subject}",
        About.SCOPE,
        "Messages: {messages}",
        "Only of {template}",
    )
    HELD_FOLDED = (
        "folded what waited under the pause of {subject} into digests",
        About.SCOPE,
        "Messages: {messages}",
        "Only of {template}",
    )
    CLEARING_STOPPED = "stopped clearing what waited under the pause of {subject}", About.SCOPE
    REPLAY_STARTED = "started a replay", About.NOTHING, "Messages, at most: {messages}", "{replayed}"
    REPLAY_STOPPED = "stopped a replay", About.NOTHING
    ALERT_ACKNOWLEDGED = "acknowledged the alert {subject}", About.ALERT
    ALERT_CLOSED = "closed the alert {subject}", About.ALERT
    ALERT_SNOOZED = "snoozed the alert {subject}", About.ALERT, "For {duration}"
    ALERT_UNSNOOZED = "ended the snooze of the alert {subject}", About.ALERT
    PROVIDER_TESTED = "sent a test through {subject}", About.TEXT, "To {to}"
    ALERT_ROUTE_TESTED = "tested the alert route {subject}", About.TEXT
    WORKER_FORGOTTEN = "forgot the worker on {subject}", About.TEXT, "Process {pid}"

    # Settings
    THRESHOLDS_CHANGED = "changed the alert thresholds", About.NOTHING, "{thresholds}"
    CAPS_CHANGED = "set the caps of {subject}", About.TEXT, "Now: {caps}"
    TESTING_RESET = "removed all people and traffic by a reset", About.NOTHING
    DATABASE_RESTORED = "restored the database", About.NOTHING
    LIST_EXPORTED = "exported the list “{subject}”", About.TEXT

    # Access
    WEBHOOK_ADDED = "added the webhook {subject}", About.TEXT, "To {host}", "Only {types}"
    WEBHOOK_CHANGED = "changed the webhook {subject}", About.TEXT, "To {host}", "Only {types}"
    WEBHOOK_REMOVED = "removed the webhook {subject}", About.TEXT
    WEBHOOK_SWITCHED_ON = "switched on the webhook {subject}", About.TEXT
    WEBHOOK_SWITCHED_OFF = "switched off the webhook {subject}", About.TEXT
    WEBHOOK_ROTATED = "rotated the secret of the webhook {subject}", About.TEXT
    WEBHOOK_RESENT = "resent changes to the webhook {subject}", About.TEXT, "From {since}"
    WEBHOOK_TESTED = "sent a test to the webhook {subject}", About.TEXT
    KEY_CREATED = "created the API key {subject}", About.TEXT, "Scopes: {scopes}"
    KEY_REVOKED = "revoked the API key {subject}", About.TEXT
    STAFF_CREATED = "created a log-in for {subject}", About.STAFF, "Roles: {roles}"
    STAFF_ACCESS_CHANGED = "changed the access of {subject}", About.STAFF, "Roles: {roles}"
    STAFF_DEACTIVATED = "deactivated {subject}", About.STAFF
    STAFF_LOGGED_IN = "logged in", About.NOTHING
    STAFF_LOGGED_IN_BY_SSO = "logged in by single sign-on", About.NOTHING
    PASSWORD_SET = "set the password of {subject}", About.STAFF
    PASSWORD_LINK_MADE = "made a password link for {subject}", About.STAFF
    PASSWORD_LINK_MAILED = "mailed a password link to {subject}", About.STAFF
    SSO_CONNECTED = "connected the log-in of {subject} to single sign-on", About.STAFF, "To the identity {identity}"
    SSO_DISCONNECTED = "disconnected single sign-on for {subject}", About.STAFF
    TWO_STEP_ENABLED = "turned on two-step log-in for {subject}", About.STAFF
    TWO_STEP_DISABLED = "turned off two-step log-in for {subject}", About.STAFF
    RECOVERY_CODES_MADE = "made recovery codes for {subject}", About.STAFF
    RECOVERY_CODE_USED = "used a recovery code of {subject}", About.STAFF


def action_of(code: str) -> Action:
    return Action[code.upper()]


def codes_about(about: About) -> list[str]:
    return [action.code for action in Action if action.about is about]
