"""The sentences of support's replies. They avoid our own terms, and promise only what will happen."""

from pathlib import Path

from templates_store.documents.catalogues import Catalogue, PluralText, Text

CATALOGUE = Catalogue(Path(__file__).parent / "reply_catalogue")

NEVER_REQUESTED = PluralText(
    "We have no record from the last {count} day that this message was requested for you.",
    "We have no record from the last {count} days that this message was requested for you.",
)
TRY_AGAIN = Text("If you asked for it, please try again, and check that you enter the same address as in your account.")
UNKNOWN_ADDRESS = Text("We have no record of this address. Could you have used another one with us?")
# Translators: {when} is always a date with its time in brackets, such as "29 December 2026 (14:05)".
LAST_REQUEST = Text("The latest message of this kind for you dates from {when}.")
NONE_NEWER = Text("If you expected a newer one, we have no record that it was requested.")
NEWER_FOR_OTHERS = Text("A newer one went only to people who met certain conditions, and you were not among them.")
REFUSED = Text("The message was requested on {when}, but a fault on our side kept it from being sent. We are sorry.")

ON_ITS_WAY = Text("The message is on its way.")
SCHEDULED = Text("The message is set to go out on {when}.")
DELAYED = Text("Our messages are delayed at the moment. We are sorry for the wait.")
COLLECTED = Text("We collect these messages and send them to you together, in one summary.")
QUIET_HOURS = Text("You have quiet hours set, so messages wait until they end. We can change them if you like.")
CAPPED = Text("You have had many messages from us lately, so further ones will come later.")

SENT = Text("We sent you the message on {when}.")
SENT_IN_DIGEST = Text("We sent you the message on {when}, in one summary together with others.")
ONLY_COUNTED = Text("That summary was too long to show all of them, and this one was left out.")
LOOK_IN_SPAM = Text("If you cannot see it, please look in your spam folder.")
UNSURE = Text("We could not confirm that the message went out. Has it arrived in the meantime?")

NOT_SENT = Text("We did not send you this message.")
NOT_DELIVERED = Text("We sent the message on {when}, but it could not be delivered.")
DIGEST_NOT_DELIVERED = Text("We put the message into one summary with others, and that summary has not reached you.")
OUR_FAULT = Text("The message could not be sent because of a fault on our side. We are sorry.")
EXPIRED = Text("We could not send the message in time, and it is now out of date. Please ask for a new one.")
CANCELLED = Text("The message was called off before it went out.")
ALREADY_READ = Text("You had already read this in the app, so we did not send it again.")
OTHER_CHANNEL = Text("We send you this message another way.")
DUPLICATE = Text("We had you on our list twice, and send each message only once.")
CONDITION_NOT_MET = Text("This message goes out only under certain conditions, and they were not met in your case.")
ALREADY_SEEN = Text(
    "It was a follow-up to an earlier message, which our records show as already seen, so we did not send it."
)
ALREADY_DONE = Text("You had already done what the message was about, so we did not send it.")
MUTED = Text("The conversation that this message belongs to was muted for you. We can unmute it if you like.")
OVER_THE_CAP = Text(
    "We limit how many messages we send you in a short time, and this one was over that limit, so we left it out."
)
CAP_LEAVES_OUT = Text("You have had many messages from us lately, so for a while we are leaving further ones out.")
ASK_FOR_A_NEW_ONE = Text(
    "That message was valid for a limited time or for one use, so we cannot send it again. Please ask for a new one."
)

NO_SUCH_ADDRESS = Text("Your provider told us that your address does not exist, so we stopped writing to it.")
NO_SUCH_NUMBER = Text("Your operator told us that your number cannot receive messages, so we stopped writing to it.")
CHECK_DETAILS = Text("Could you check your contact details? If they work now, we will start sending again.")
MAILBOX_FULL = Text("Your mailbox did not take our mail; it may have been full.")
PHONE_UNREACHABLE = Text("Your phone could not be reached.")
BLOCKED = Text("Your provider refused it. Please ask them to allow messages from us, or give us other contact details.")
DROPPED = Text("The service that sends our messages did not pass it on.")
STOPPED = Text("Sending to your address was turned off.")
CONFIRM_ADDRESS = Text("Please confirm that your contact details are right and that you want our messages.")
MARKED_AS_SPAM = Text("One of our messages was marked as spam, so we stopped writing to you.")
CONFIRM_IN_WRITING = Text("If you want our messages again, please confirm that in writing.")
ADDRESS_UNSUBSCRIBED = Text("You were unsubscribed from our messages.")
ESSENTIAL_STILL_GO = Text("We still send you essential e-mails. Tell us if you want the others again.")
# Translators: STOP and START stay as they are.
TEXT_START = Text("Tell us if you want them again. If you texted STOP to us, please also text START to that number.")

TURNED_OFF = Text("These messages were turned off for you.")
TURNED_OFF_AT = Text("These messages were turned off for you on {when}.")
TURNED_OFF_IN_SETTINGS = Text("These messages were turned off on {when}, on your notification settings page.")
TURNED_OFF_BY_LINK = Text("These messages were turned off on {when}, by a link in one of our messages.")
TURNED_OFF_BY_LINK_IN = Text("These messages were turned off on {when}, by a link in our message “{subject}”.")
OFFER_TO_TURN_ON = Text("We can turn them back on if you like.")
HAD_NOT_ASKED = Text(
    "We send these messages only to those who have asked for them, and at that time we had no such request from you."
)
ONLY_ON_REQUEST = Text("These messages go only to those who ask for them. Tell us if you would like to get them.")

HAD_NO_CONTACT = Text("At that time we had no working contact details for it.")
WAS_NOT_OFFERED = Text("At that time we could not send you messages this way.")
NO_CONTACT = Text("We have no contact details for sending you these messages. Please add them to your account.")
MISTYPED_CONTACT = Text("The contact details in your account seem to have a typing error. Please correct them.")
DEVICE_GONE = Text("Your device no longer accepted our notifications.")
NO_DEVICE = Text("We have no device of yours that takes notifications. Please allow them in the app or your browser.")
NOT_OFFERED = Text("We cannot send you messages this way at the moment.")
NOTHING_IN_THE_WAY = Text("Nothing on our side stops these messages from reaching you now.")
