// Reads a condition back in words, as templates_store/conditions/sentences.py does.
import { UNITS, splitDuration } from "../durations.ts";
import { ATTRIBUTES, type Comparison, type Condition, DATA, type Part, VERBS, type Value } from "./types.ts";

const VALUES_NAMED = 6;
const LABELS: Record<string, string> = {
  "recipient.id": "id",
  "recipient.email": "e-mail address",
  "recipient.phone": "phone number",
  "recipient.name": "name",
  "recipient.locale": "language",
  "recipient.timezone": "time zone",
  "recipient.created_at": "date added",
};
const MONTHS = "January February March April May June July August September October November December".split(" ");

/** A clause to follow "if" or "whose". */
export const describe = (condition: Condition): string => clause(condition, false);

export function fieldLabel(field: string): string {
  const isData = field.startsWith(DATA);
  const words = field
    .slice((isData ? DATA : ATTRIBUTES).length)
    .replace(/[._]+/g, " ")
    .trim();
  return LABELS[field] ?? (isData ? `the event’s ${words}` : words);
}

function clause(part: Part, isInner: boolean): string {
  if ("field" in part) return [fieldLabel(part.field), VERBS[part.op], operand(part)].filter(Boolean).join(" ");
  const [parts, joint] = "any" in part ? [part.any, " or "] : [part, " and "];
  const joined = parts.map((each) => clause(each, isInner || parts.length > 1)).join(joint);
  return isInner && parts.length > 1 ? `(${joined})` : joined;
}

function operand({ op, value }: Comparison): string {
  if (value === undefined) return "";
  if (op === "within_last") {
    const [amount, unit] = splitDuration(String(value));
    return amount === "1" ? `${UNITS[unit]}` : `${amount} ${UNITS[unit]}s`;
  }
  if (!Array.isArray(value)) return shown(value, ["is", "is_not", "contains"].includes(op));
  const named = value.map((each) => shown(each, true));
  if (named.length > VALUES_NAMED) {
    named.splice(VALUES_NAMED - 1, Infinity, `one of ${value.length - VALUES_NAMED + 1} more`);
  }
  return [named.slice(0, -1).join(", "), named.at(-1)].filter(Boolean).join(" or ");
}

function shown(value: Value, isQuoted: boolean): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return String(value);
  const day = /^(\d{4})-(0[1-9]|1[0-2])-(\d\d)$/.exec(value);
  if (day) return `${Number(day[3])} ${MONTHS[Number(day[2]) - 1]} ${day[1]}`;
  return isQuoted ? `“${value}”` : value;
}
