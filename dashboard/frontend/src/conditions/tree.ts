// A condition while it is being built: its rows have identities, and may still lack a field or a value.
import { type Comparison, type Condition, type Op, type Part } from "./types.ts";

export type Row = Comparison & { id: number };
export type Joint = "and" | "or";
export type Group = { id: number; joint: Joint; parts: Node[] };
export type Node = Row | Group;

let lastId = 0;
export const newRow = (): Row => ({ id: ++lastId, field: "", op: "is" });
export const newGroup = (joint: Joint, parts: Node[]): Group => ({ id: ++lastId, joint, parts });
export const takesValue = (op: Op) => op !== "exists" && op !== "missing";
export const rowsOf = (node: Node): Row[] => ("parts" in node ? node.parts.flatMap(rowsOf) : [node]);

export function toTree(condition: Condition): Group {
  const node = (part: Part): Node =>
    "field" in part
      ? { ...part, id: ++lastId }
      : "any" in part
        ? newGroup("or", part.any.map(node))
        : newGroup("and", part.map(node));
  return newGroup("and", condition.map(node));
}

export function isFinished({ field, op, value }: Row): boolean {
  const hasValue = Array.isArray(value) ? value.length > 0 : String(value ?? "").trim() !== "";
  return field !== "" && field.split(".").every(Boolean) && (hasValue || !takesValue(op));
}

/** The finished rows, with no more nesting than they need. */
export function toCondition(node: Node): Condition {
  if (!("parts" in node)) {
    const { field, op, value } = node;
    return isFinished(node) ? [takesValue(op) ? { field, op, value } : { field, op }] : [];
  }
  const parts = node.parts.map(toCondition).filter((each) => each.length);
  if (node.joint === "and" || parts.length < 2) return parts.flat(1);
  return [{ any: parts.flatMap((each): Part[] => (each.length > 1 ? [each] : each)) }];
}

/** The group with one of its parts replaced or, given null, removed. A group of one gives way to that one. */
export function replaced(group: Group, id: number, next: Node | null): Group {
  const parts = group.parts.flatMap((each) => {
    if (each.id !== id) return [each];
    return next === null ? [] : "parts" in next && next.parts.length < 2 ? next.parts : [next];
  });
  return { ...group, parts };
}
