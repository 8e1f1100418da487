import { isObject, keysOf, same, valueAt } from "./paths.js";

/**
 * Joins two edits of `base`, field by field. Where both changed one field, `merged` holds mine and `clashes` both.
 * `sent` is my last save without an answer: if it did arrive, it must not clash with what I typed next.
 */
export function merge(base, mine, theirs, sent) {
  const clashes = [];
  function join(path) {
    const [was, my, their] = [base, mine, theirs].map((each) => valueAt(each, path));
    if (same(my, their) || same(was, their) || (sent && same(valueAt(sent, path), their))) return my;
    if (same(was, my)) return their;
    if (isObject(my) && isObject(their)) {
      const entries = keysOf(my, their).map((key) => [key, join([...path, key])]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    clashes.push({ path, mine: my, theirs: their });
    return my;
  }
  return { merged: join([]), clashes };
}
