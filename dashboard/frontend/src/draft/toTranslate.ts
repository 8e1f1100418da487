type Part = { data?: unknown; badge?: unknown; digest?: Part };

/** A channel's content without what every language takes from the source, and would keep when the source changes. */
export function toTranslate(part: Part): Part {
  const copy = { ...part, ...(part.digest && { digest: toTranslate(part.digest) }) };
  delete copy.data;
  delete copy.badge;
  return copy;
}

export const allToTranslate = (content: Record<string, Part>) =>
  Object.fromEntries(Object.entries(content).map(([channel, part]) => [channel, toTranslate(part)]));
