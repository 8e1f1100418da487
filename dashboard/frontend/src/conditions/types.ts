// A condition as the server stores it. See templates_store/conditions/schema.py.

export type Value = string | number | boolean;
export type Comparison = { field: string; op: Op; value?: Value | Value[] };
/** A list's parts must all hold. */
export type Part = Comparison | { any: Part[] } | Part[];
export type Condition = Part[];

export type FieldType = "text" | "number" | "date" | "boolean" | "list";
export type KnownField = { field: string; type: FieldType; values: string[] };

export const VERBS = {
  is: "is",
  is_not: "is not",
  in: "is",
  contains: "contains",
  more_than: "is more than",
  less_than: "is less than",
  before: "is before",
  after: "is after",
  within_last: "is within the last",
  exists: "is filled in",
  missing: "is empty",
};
export type Op = keyof typeof VERBS;

export const ATTRIBUTES = "recipient.attributes.";
export const DATA = "data.";
export const MOST_PARTS = 50;
export const MOST_LEVELS = 3;
export const MOST_VALUES = 250;
