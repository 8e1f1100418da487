// A template's timeline as its document stores it, and read back in words.
import { describe } from "../conditions/sentence.ts";
import type { Comparison, Condition, Part } from "../conditions/types.ts";
import { span, splitDuration } from "../durations.ts";

export type Engagement = "opened" | "clicked" | "read";
export type Step = { template: string; after: string; if?: Condition; unless?: Engagement };
export type TimelineDocument = { name?: string; follow_ups?: Step[]; goal?: string };

export const MOST_STEPS = 10;
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86400 };
const DAY = 86400;

export function secondsOf(duration: string): number {
  const [amount, unit] = splitDuration(duration);
  return Number(amount) * (SECONDS[unit] ?? 0);
}

function timing(step: Step): string {
  const when = secondsOf(step.after) ? `After ${span(step.after)}` : "At once";
  return [when, step.unless && `unless ${step.unless}`, step.if?.length && `if ${describe(step.if)}`]
    .filter(Boolean)
    .join(", ");
}

/** "At once: Welcome. After 3 days, unless clicked: Tips. Stop when they reach “subscribed”." */
export function timelineSentence(first: string, document: TimelineDocument, nameOf: (key: string) => string): string {
  const steps = (document.follow_ups ?? []).toSorted((one, other) => secondsOf(one.after) - secondsOf(other.after));
  return [
    `At once: ${first}.`,
    ...steps.map((step) => `${timing(step)}: ${nameOf(step.template)}.`),
    ...(document.goal ? [`Stop when they reach “${document.goal}”.`] : []),
  ].join(" ");
}

/** Three days after the latest step. */
export function nextStep(steps: Step[], template: string): Step {
  const latest = Math.max(0, ...steps.map((step) => secondsOf(step.after)));
  return { template, after: `${Math.ceil(latest / DAY) + 3}d` };
}

const comparisons = (part: Part): Comparison[] =>
  Array.isArray(part) ? part.flatMap(comparisons) : "any" in part ? comparisons(part.any) : [part];

/** What the steps' conditions ask about the person, each field once. */
export const recipientFields = (steps: Step[]): string[] => [
  ...new Set(
    steps
      .flatMap((step) => comparisons(step.if ?? []))
      .map(({ field }) => field)
      .filter((field) => field.startsWith("recipient.")),
  ),
];
