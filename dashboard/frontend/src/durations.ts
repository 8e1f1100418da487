// Durations as documents write them, such as "3d".

export const UNITS: Record<string, string> = { s: "second", m: "minute", h: "hour", d: "day" };

export function splitDuration(text?: string): [amount: string, unit: string] {
  const [, amount = "", unit = "m"] = text?.toLowerCase().match(/([\d.]+) ?([smhd])/) ?? [];
  return [amount, unit];
}

export function span(text: string): string {
  const [amount, unit] = splitDuration(text);
  return `${amount} ${UNITS[unit]}${Number(amount) === 1 ? "" : "s"}`;
}
