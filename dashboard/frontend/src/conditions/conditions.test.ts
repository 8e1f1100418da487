import { expect, test } from "vitest";
import examples from "../../../../tests/templates_store/conditions/sentences.json";
import { type Progress, counts } from "./counting.ts";
import { describe } from "./sentence.ts";
import { newGroup, newRow, replaced, toCondition, toTree } from "./tree.ts";
import type { Condition } from "./types.ts";

const cases = examples as unknown as [Condition, string][];
const plan = { field: "recipient.attributes.plan", op: "is", value: false } as const;

test("a condition reads as it does on the server", () => {
  for (const [condition, sentence] of cases) expect(describe(condition)).toBe(sentence);
});

test("opening a condition in the builder changes nothing", () => {
  for (const [condition] of cases) expect(toCondition(toTree(condition))).toEqual(condition);
});

test("unfinished rows are left out, with the groups that they alone made", () => {
  const unfinished = [newRow(), { ...newRow(), ...plan, value: " " }, { ...newRow(), ...plan, field: "data." }];
  expect(toCondition(newGroup("and", [newGroup("or", [{ ...newRow(), ...plan }, ...unfinished])]))).toEqual([plan]);
});

test("a group that is down to one row becomes that row", () => {
  const [one, other] = [newRow(), newRow()];
  const group = newGroup("or", [one, other]);
  expect(replaced(newGroup("and", [group]), group.id, replaced(group, other.id, null)).parts).toEqual([one]);
});

test("the exact count follows the estimate, and finds people where the sample had none", async () => {
  const since = { field: "recipient.attributes.since", kind: "date", count: 2 } as const;
  const eva = { name: "Eva", address: null };
  const answers = [
    { fitting: 0, read: 90, unreadable: [], people: [], is_exact: false },
    { fitting: 1, read: 50, unreadable: [since], people: [eva], next: "a" },
    { fitting: 2, read: 43, unreadable: [since], people: [], next: null },
  ];
  const [asked, shown]: [object[], Progress[]] = [[], []];
  for await (const each of counts([], (_, body) => Promise.resolve(answers[asked.push(body) - 1]!))) shown.push(each);
  expect(shown.map((each) => each.counted)).toEqual([0, 50, undefined]);
  expect(shown[2]?.count).toEqual({ fitting: 3, read: 93, unreadable: [{ ...since, count: 4 }], people: [eva] });
  expect(asked[2]).toEqual({ where: [], after: "a", wants_people: false });
});
