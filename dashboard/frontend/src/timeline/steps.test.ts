import { expect, test } from "vitest";
import { type Step, nextStep, recipientFields, timelineSentence } from "./steps.ts";

const plan = { field: "recipient.attributes.plan", op: "is", value: "free" } as const;
const steps: Step[] = [
  { template: "Offer", after: "7d", if: [plan, { any: [plan, { field: "data.seats", op: "exists" }] }] },
  { template: "Tips", after: "36h", unless: "clicked" },
];

test("a timeline reads in the order of time", () => {
  const document = { follow_ups: [{ ...steps[0]!, if: [plan] }, steps[1]!], goal: "subscribed" };
  expect(timelineSentence("Welcome", document, String)).toBe(
    "At once: Welcome. After 36 hours, unless clicked: Tips. After 7 days, if plan is “free”: Offer. " +
      "Stop when they reach “subscribed”.",
  );
});

test("a new step comes after all the others", () => {
  expect([nextStep([], "a").after, nextStep(steps, "a").after]).toEqual(["3d", "10d"]);
});

test("a trial asks for each field of the person once", () => {
  expect(recipientFields(steps)).toEqual(["recipient.attributes.plan"]);
});
