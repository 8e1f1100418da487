// Reading and changing a JSON document by path, without changing the original.

export const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
export const valueAt = (value, path) => path.reduce((inner, key) => inner?.[key], value);

/** `undefined` takes the key, or the item of a list, out. */
export function withValue(value, [key, ...rest], next) {
  if (key === undefined) return next;
  const inner = withValue(value?.[key], rest, next);
  if (Array.isArray(value)) return inner === undefined ? value.toSpliced(key, 1) : value.toSpliced(key, 1, inner);
  const copy = { ...value, [key]: inner };
  if (inner === undefined) delete copy[key];
  return copy;
}

export const keysOf = (...objects) => [...new Set(objects.flatMap(Object.keys))];

export function same(one, other) {
  if (one === other) return true;
  const alike = (isObject(one) && isObject(other)) || (Array.isArray(one) && Array.isArray(other));
  return alike && keysOf(one, other).every((key) => same(one[key], other[key]));
}
