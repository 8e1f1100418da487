import { useState } from "preact/hooks";
import { fieldLabel } from "./sentence.ts";
import { type Row, takesValue } from "./tree.ts";
import { ATTRIBUTES, DATA, type FieldType, type KnownField, type Op, VERBS } from "./types.ts";
import { ValueInput, controlFor } from "./ValueInput.tsx";

type Props = { row: Row; fields: KnownField[]; onChange: (row: Row) => void };

const USUAL_OPS: Record<FieldType, [Op, ...Op[]]> = {
  text: ["is", "is_not", "in", "contains", "exists", "missing"],
  number: ["more_than", "less_than", "is", "is_not", "in", "exists", "missing"],
  date: ["within_last", "before", "after", "is", "exists", "missing"],
  boolean: ["is", "is_not", "exists", "missing"],
  list: ["contains", "exists", "missing"],
};
const sectionOf = (field: string) =>
  field.startsWith(ATTRIBUTES) ? "Attributes" : field.startsWith(DATA) ? "The event" : "The person";

export function ComparisonFields({ row, fields, onChange }: Props) {
  const [isNaming, setNaming] = useState(false);
  const known = fields.find((each) => each.field === row.field);
  const usual = USUAL_OPS[known?.type ?? "text"];
  const names = [...fields.map((each) => each.field), ...(row.field && !known && !isNaming ? [row.field] : [])];

  function chooseField(field: string) {
    setNaming(field === ATTRIBUTES);
    const type = fields.find((each) => each.field === field)?.type ?? "text";
    onChange({ id: row.id, field, op: USUAL_OPS[type][0] });
  }
  function chooseOp(op: Op) {
    const keeps = controlFor(op, known?.type) === controlFor(row.op, known?.type);
    const asList = op === "in" && typeof row.value === "string" && row.op !== "within_last" ? [row.value] : undefined;
    onChange({ ...row, op, value: keeps ? row.value : asList });
  }
  const opOption = (op: Op) => (
    <option key={op} value={op}>
      {op === "in" ? "is one of" : VERBS[op]}
    </option>
  );
  return (
    <>
      <div class="condition-cell">
        <select
          aria-label="Field"
          required
          value={isNaming ? ATTRIBUTES : row.field}
          onChange={({ currentTarget }) => chooseField(currentTarget.value)}
        >
          <option value="" disabled>
            Choose a field
          </option>
          {[...new Set(names.map(sectionOf))].map((section) => (
            <optgroup key={section} label={section}>
              {names
                .filter((field) => sectionOf(field) === section)
                .map((field) => (
                  <option key={field} value={field}>
                    {fieldLabel(field)}
                  </option>
                ))}
            </optgroup>
          ))}
          <option value={ATTRIBUTES}>Another attribute…</option>
        </select>
        {isNaming && (
          <input
            aria-label="Name of the attribute"
            placeholder="Its exact name"
            required
            maxLength={150}
            onInput={({ currentTarget }) => onChange({ ...row, field: ATTRIBUTES + currentTarget.value.trim() })}
          />
        )}
      </div>
      <select aria-label="Comparison" value={row.op} onChange={(event) => chooseOp(event.currentTarget.value as Op)}>
        {usual.map(opOption)}
        <optgroup label="Less usual for this field">
          {(Object.keys(VERBS) as Op[]).filter((op) => !usual.includes(op)).map(opOption)}
        </optgroup>
      </select>
      <div class="condition-cell">
        {takesValue(row.op) && (
          <ValueInput key={row.field} {...{ row, known }} onChange={(value) => onChange({ ...row, value })} />
        )}
      </div>
    </>
  );
}
