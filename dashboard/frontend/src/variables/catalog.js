// The variables on offer: from the sample, from real events, and those every message has.
import { createContext } from "preact";
import { boot } from "../boot.js";
import { isObject, same, valueAt, withValue } from "../draft/paths.js";
import { nearest } from "./spelling.ts";
import { TAG, keyword, quote, readLoop } from "./tags.js";

/** `{draft, locale, digest}`: where the field being edited lives. */
export const Place = createContext();

export const EXAMPLES = {
  text: "Example",
  number: 3,
  boolean: true,
  date: "2027-03-14T09:30:00Z",
  url: "https://example.com/",
  list: [],
  object: {},
};
const GENERAL = [
  ["Recipient", "recipient.name", "Their full name"],
  ["Recipient", "recipient.email", "Their e-mail address"],
  ["Recipient", "recipient.phone", "Their phone number"],
  ["Recipient", "recipient.id", "Their id in your app"],
  ["Brand", "brand.name", "Your company's name"],
  ["Message", "message.id", "This message's id, as support sees it"],
  ["Links", "unsubscribe_url", "Stops this kind of message"],
  ["Links", "preferences_url", "Their preferences page"],
  ["Links", "mute_url", "Mutes the thread that this message is about"],
].map(([group, path, example]) => ({ group, path, example, type: "text" }));

export function typeOf(value) {
  if (Array.isArray(value)) return "list";
  return isObject(value) ? "object" : ({ number: "number", boolean: "boolean" }[typeof value] ?? "text");
}

const step = (key) => (/^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${quote(key)}]`);
const dataPath = (keys) => `data${keys.map(step).join("")}`;

function* walk(value, path, group) {
  if (!isObject(value)) return yield { group, path, type: typeOf(value), value, example: example(value) };
  for (const [key, inner] of Object.entries(value)) yield* walk(inner, path + step(key), group);
}

const example = (value) => (Array.isArray(value) ? `A list of ${value.length}` : String(value ?? ""));

/** Fields that real events have and the sample lacks, each with the `keys` that lead to it. */
export function unsampled(sample = {}) {
  return boot.event_fields
    .filter(({ keys }) => valueAt(sample, keys) === undefined)
    .map((field) => ({ ...field, value: exampleOf(field), path: dataPath(field.keys) }));
}

/** A text that is named like a link gets an address, since any other example would be a broken link. */
export function exampleOf({ type = "text", items = [], keys = [] }) {
  if (type === "text" && /(^|[_-])(url|link|href)$|[a-z](Url|URL|Link)$/.test(keys.at(-1))) return EXAMPLES.url;
  return type === "list" ? [items.length ? items.reduce(withExample, {}) : EXAMPLES.text] : EXAMPLES[type];
}

export function withExample(sample = {}, field) {
  return valueAt(sample, field.keys) === undefined ? withValue(sample, field.keys, exampleOf(field)) : sample;
}

function digestVariables(sample) {
  const event = { data: sample, created_at: new Date().toISOString() };
  return [
    { path: "digest.count", type: "number", example: "How many events there are" },
    { path: "digest.events", type: "list", example: "The first 20 events", value: [event] },
    { path: "digest.more", type: "number", example: "How many are not listed" },
  ].map((each) => ({ ...each, group: "Digest" }));
}

function openLoops(text) {
  const open = [];
  for (const tag of text.match(new RegExp(TAG, "g")) ?? []) {
    if (keyword(tag) === "for") open.push(readLoop(tag));
    if (keyword(tag) === "endfor") open.pop();
  }
  return open.filter(Boolean);
}

/** `text` is what comes before the cursor. The items of the loops that it leaves open are offered first. */
export function catalog({ draft, digest }, text = "") {
  const sample = draft.document.sample ?? {};
  const seen = unsampled(sample).map((each) => ({ ...each, group: "Event", example: `In real events: ${each.type}` }));
  const sampled = [...walk(sample, "data", "Event")].map(againstEvents);
  const [carried, unproven] = [sampled.filter((each) => !each.isUnproven), sampled.filter((each) => each.isUnproven)];
  let all = [...(digest ? digestVariables(sample) : []), ...carried, ...seen, ...unproven, ...GENERAL];
  for (const { name, path } of openLoops(text)) {
    const first = all.find((each) => each.path === path)?.value?.[0];
    // An inner loop hides an outer one's item of the same name.
    all = all.filter((each) => each.group !== `Each ${name}`);
    if (first !== undefined) all.unshift(...walk(first, name, `Each ${name}`));
  }
  return [...new Map(all.map((each) => [each.path, each])).values()];
}

/** The field of real events that was probably meant by a field of `data` which they do not carry. */
export function meantField(keys) {
  const isSibling = (each) =>
    each.keys.length >= keys.length && same(each.keys.slice(0, keys.length - 1), keys.slice(0, -1));
  const names = boot.event_fields.filter(isSibling).map((each) => each.keys[keys.length - 1]);
  return names.includes(keys.at(-1)) ? undefined : nearest(keys.at(-1), names);
}

/** Real events know a field's type better than the sample, in which a date or a yes may be typed as text. */
function againstEvents(variable) {
  const real = boot.event_fields.find(({ keys }) => dataPath(keys) === variable.path);
  if (real) return { ...variable, type: real.type === "text" ? variable.type : real.type };
  return boot.event_fields.length
    ? { ...variable, group: "Only in the sample, not in real events", isUnproven: true }
    : variable;
}
