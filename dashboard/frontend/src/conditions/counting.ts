// Counts a segment: an estimate at once, then the exact number in steps.
import type { Condition } from "./types.ts";

export type Unreadable = { field: string; kind: "number" | "date" | "yes_no"; count: number };
export type Count = {
  fitting: number;
  read: number;
  unreadable: Unreadable[];
  people: { name: string | null; address: string | null }[];
};
/** `counted` is how many recipients the exact count has read, until it is there. */
export type Progress = { count: Count; counted?: number };
export type Ask = (
  step: "estimate" | "count",
  body: object,
) => Promise<Count & { is_exact?: boolean; next?: string | null }>;

export async function* counts(where: Condition, ask: Ask): AsyncGenerator<Progress> {
  const estimate = await ask("estimate", { where });
  if (estimate.is_exact) {
    yield { count: estimate };
    return;
  }
  let sum: Count = { fitting: 0, read: 0, unreadable: [], people: estimate.people };
  let after: string | null | undefined;
  do {
    yield { count: { ...estimate, people: sum.people }, counted: sum.read };
    const step = await ask("count", { where, after, wants_people: !sum.people.length });
    [sum, after] = [added(sum, step), step.next];
  } while (after);
  yield { count: sum };
}

function added(one: Count, other: Count): Count {
  const unreadable = new Map<string, Unreadable>();
  for (const each of [...one.unreadable, ...other.unreadable]) {
    const key = `${each.kind} ${each.field}`;
    unreadable.set(key, { ...each, count: each.count + (unreadable.get(key)?.count ?? 0) });
  }
  return {
    fitting: one.fitting + other.fitting,
    read: one.read + other.read,
    unreadable: [...unreadable.values()],
    people: [...one.people, ...other.people],
  };
}
