"""The words that Zvonek itself says to recipients, in English. `recipient_catalogue/` holds their translations."""

from pathlib import Path

from templates_store.documents.catalogues import Catalogue, PluralText, Text

Words = dict[str, Text | PluralText]

CATALOGUE = Catalogue(Path(__file__).parent / "recipient_catalogue")

UNSUBSCRIBE_PAGE: Words = {
    "ask_title": Text("Unsubscribe?"),
    # Translators: a list of categories follows.
    "ask": Text("We will stop sending you:"),
    # Translators: a button, and the link in a mail's footer.
    "confirm": Text("Unsubscribe"),
    "done_title": Text("You are unsubscribed"),
    "done": Text("We no longer send you:"),
    "undo": Text("Undo"),
    "essential": Text("Essential messages, such as a password reset, still arrive."),
    "manage": Text("Manage all your notifications"),
}
MUTE_PAGE: Words = {
    "mute_title": Text("Mute this conversation?"),
    # Translators: the conversation's name follows.
    "mute_ask": Text("We will stop notifying you about:"),
    "mute": Text("Mute"),
    "muted_title": Text("This conversation is muted"),
    "muted": Text("We no longer notify you about:"),
    "unmute": Text("Unmute"),
}
PREFERENCES_PAGE: Words = {
    "title": Text("Your notifications"),
    "lead": Text("Choose what you hear from us, and when."),
    "categories": Text("What you get"),
    "no_categories": Text("There is nothing to choose from yet."),
    # Translators: marks a category that cannot be turned off.
    "always": Text("Always sent"),
    "opt_in": Text("We send these only if you tick them."),
    "frequency": Text("How often by e-mail"),
    "at_once": Text("As it happens"),
    "daily": Text("Daily summary"),
    "weekly": Text("Weekly summary"),
    "digest_hint": Text(
        "A summary comes at 08:00 in your time zone, a weekly one on Mondays. Urgent messages do not wait."
    ),
    "muted_threads": Text("Muted conversations"),
    "muted_hint": Text("Tick those that you want to hear about again."),
    "channels": Text("Where we may reach you"),
    "channels_hint": Text("Turning one off here turns it off for everything above, and for anything new."),
    # Translators: in brackets after a channel's name.
    "channel_off": Text("turned off below"),
    "suppressed": Text(
        "At present we send no e-mail to your address, whatever you choose here. Contact us to change that."
    ),
    "quiet": Text("Quiet hours"),
    "quiet_hint": Text("Messages wait until they end, unless they are urgent. Leave both times empty to have none."),
    # Translators: the time at which quiet hours begin.
    "from": Text("From"),
    "to": Text("Until"),
    "timezone": Text("Time zone"),
    "save": Text("Save my choices"),
    "leave": Text("Unsubscribe from everything"),
    "return": Text("Subscribe again"),
    "languages": Text("Language"),
}
OUTCOMES: Words = {
    "saved": Text("Your choices are saved."),
    "undone": Text("The change is undone."),
    "left": Text("You are unsubscribed from everything."),
    "returned": Text("Welcome back. Your earlier choices apply again."),
    "stays_off": Text("What was turned off after you opened the page stays off. Your present choices are below."),
    "not_saved": Text("Nothing was saved."),
    "bad_time": Text("Enter a time such as 22:00."),
    "bad_quiet_hours": Text("Give quiet hours two different times, or leave both empty."),
    "bad_timezone": Text("We do not know the time zone “{zone}”."),
    "bad_form": Text("Reload the page and try again."),
}
CHANNEL_NAMES: Words = {
    "email": Text("E-mail"),
    "sms": Text("SMS"),
    "push": Text("Push notifications"),
    "inapp": Text("In the app"),
    "chat": Text("Chat"),
}
NOTICES: Words = {
    "damaged_title": Text("This link does not work"),
    "damaged": Text(
        "It may have been cut short when it was copied. Open it straight from the message. Nothing has changed."
    ),
    "erased_title": Text("We no longer have your details"),
    "erased": Text("The details that this link belonged to have been deleted, so there is nothing to change."),
    "merged_title": Text("This link can only unsubscribe"),
    "merged": Text("It comes from an older message. To change anything else, use the link in a newer one."),
    "test_title": Text("This was a test message"),
    "test": Text("In a real message this link lets the reader unsubscribe. Nothing has changed."),
    "test_mute_title": Text("This was a test message"),
    "test_mute": Text("In a real message this link lets the reader mute the conversation. Nothing has changed."),
    "sample": Text("This is how the page looks. The link came from a test, so nothing here is saved."),
}
DIGEST: Words = {
    "digest_heading": PluralText("{count} new notification", "{count} new notifications"),
    # Translators: ends a list of notifications that has no room for all.
    "digest_more": PluralText("and {count} more", "and {count} more"),
}
BELL: Words = {
    "bell_title": Text("Notifications"),
    # Translators: counts notifications.
    "bell_unread": PluralText("{count} unread", "{count} unread"),
    "bell_read_all": Text("Mark all as read"),
    "bell_read": Text("Mark as read"),
    "bell_not_read": Text("Mark as unread"),
    # Translators: a screen reader says it before a notification's title.
    "bell_is_new": Text("Unread:"),
    "bell_remove": Text("Delete"),
    "bell_more": Text("Show older"),
    "bell_preferences": Text("Notification settings"),
    "bell_empty": Text("Nothing here yet."),
    "bell_loading": Text("Loading…"),
    "bell_failed": Text("That did not work. Check your connection."),
    "bell_retry": Text("Try again"),
}
GROUPS = {
    "The unsubscribe page": UNSUBSCRIBE_PAGE,
    "The page that mutes a thread": MUTE_PAGE,
    "The preferences page": PREFERENCES_PAGE,
    "After a change": OUTCOMES,
    "Channels": CHANNEL_NAMES,
    "Links that are old, damaged or from a test": NOTICES,
    "The built-in digest": DIGEST,
    "The inbox bell": BELL,
}
OVERRIDABLE: Words = {name: text for words in GROUPS.values() for name, text in words.items()}


def override_key(name: str) -> str:
    return f"zvonek.{name}"


OVERRIDE_KEYS = {override_key(name): name for name in OVERRIDABLE}

# These pages are shown without asking the database, which holds the overrides.
ERRORS: Words = {
    "busy_title": Text("Too many requests"),
    "busy": Text("Wait a minute and try again. Nothing has changed."),
    # Translators: the number is 60.
    "busy_limit": Text("The limit is {most} requests a minute."),
    "fault_title": Text("Something went wrong"),
    "fault": Text("If you were making a change, it may not have been saved. Please try again in a moment."),
}
WORDS = OVERRIDABLE | ERRORS

STARTER_CATEGORIES = {
    # Translators: this and the next three name kinds of notification.
    "account": Text("Account"),
    "comments": Text("Comments"),
    "news": Text("News"),
    "orders": Text("Orders"),
}
"""The names of the starter templates' categories, until staff give them others."""

FOOTER_LINKS = {"unsubscribe": Text("Unsubscribe"), "preferences": Text("Notification settings")}
