import { useState } from "preact/hooks";
import { UNITS, splitDuration } from "../durations.ts";
import { Select } from "../ui.jsx";

const PLURALS = Object.fromEntries(Object.entries(UNITS).map(([unit, word]) => [unit, `${word}s`]));

/** A number and a unit. Unless `required`, leaving it empty reports `undefined`. */
export function Duration({ label, hint, value, required, placeholder, usualUnit = "m", onChange }) {
  const [stored, storedUnit] = splitDuration(value);
  const [typed, setTyped] = useState(null);
  const [lastUnit, setUnit] = useState(value ? storedUnit : usualUnit);
  const [amount, unit] = [typed ?? stored, value ? storedUnit : lastUnit];
  function change(amount, unit) {
    setUnit(unit);
    if (Number(amount) > 0) onChange(`${Number(amount)}${unit}`);
    else if (!required) onChange(undefined);
  }
  return (
    <div class="field">
      <span>{label}</span>
      <div class="duration">
        <input
          type="number"
          min="0"
          step="any"
          aria-label={label}
          placeholder={placeholder}
          value={amount}
          onInput={({ target }) => (setTyped(target.value), change(target.value, unit))}
          onBlur={() => setTyped(null)}
        />
        <Select
          aria-label={`${label}: unit`}
          value={unit}
          options={PLURALS}
          onChange={(unit) => change(amount, unit)}
        />
      </div>
      {hint && <small>{hint}</small>}
    </div>
  );
}
