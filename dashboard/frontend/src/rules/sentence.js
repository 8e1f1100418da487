// A template's rules, read back in words.
import { describe } from "../conditions/sentence.ts";
import { channelName, rulesOf } from "../draft/document.js";
import { span, splitDuration } from "../durations.ts";

export const capital = (text) => text[0].toUpperCase() + text.slice(1);

function digestWords({ window, max_window, at, weekday, group_by, first_at_once }) {
  const sliding = `once ${span(window)} pass with nothing new (${span(max_window)} at most)`;
  const when = at
    ? `${weekday ? `on ${capital(weekday)}s` : "daily"} at ${at}`
    : max_window
      ? sliding
      : `of ${span(window)}`;
  return `in a digest ${when}${group_by ? ` for each ${group_by}` : ""}${first_at_once ? ", the first at once" : ""}`;
}

function timingWords({ channel, after, unless_read, digest }) {
  const delay = Number(splitDuration(after)[0]) ? `after ${span(after)}` : !digest && "at once";
  const name = channel === "sms" ? channelName(channel) : channelName(channel).toLowerCase();
  const timing = [name, delay, unless_read && "unless read"].filter(Boolean).join(" ");
  return digest ? `${timing}${delay || unless_read ? "," : ""} ${digestWords(digest)}` : timing;
}

const channelWords = (rule) => timingWords(rule) + (rule.if?.length ? `, if ${describe(rule.if)}` : "");

/** "In-app at once; e-mail after 10 minutes unless read." */
export function channelSentence(document) {
  const joint = document.routing === "first" ? "; failing that, " : "; ";
  return `${capital(rulesOf(document).map(channelWords).join(joint))}.`;
}

export function otherSentences(document) {
  return [
    { critical: "Goes ahead of everything else, even in quiet hours.", bulk: "Gives way to other messages." }[
      document.priority
    ],
    document.mandatory ? "People cannot opt out." : "People can opt out.",
    `Given up if not sent within ${span(document.expires_after ?? "3d")}.`,
    document.on_unknown === "resend" && "Sent once more if the outcome is unknown.",
    document.secret_fields?.length && `Staff never see ${document.secret_fields.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
