import { expect, test } from "vitest";
import examples from "../../../../tests/templates_store/conditions/sentences.json";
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
