import { useId, useState } from "preact/hooks";
import { UNITS, splitDuration } from "../durations.ts";
import { type Comparison, type FieldType, type KnownField, MOST_VALUES, type Op, type Value } from "./types.ts";

type Props = { row: Comparison; known?: KnownField; onChange: (value: Comparison["value"]) => void };
export type Control = FieldType | "duration";

const DAY = /^\d{4}-\d\d-\d\d$/;
const LONGEST_TEXT = 500;
const LONGEST_DAYS = 3650;

/** What a comparison's value is typed into. A value stays through a change of the row only if this does. */
export function controlFor(op: Op, type: FieldType = "text"): Control {
  if (op === "more_than" || op === "less_than") return "number";
  if (op === "before" || op === "after") return "date";
  if (op === "within_last") return "duration";
  if (op === "in") return "list";
  return op === "contains" || type === "list" ? "text" : type;
}

export function ValueInput({ row: { op, value }, known, onChange }: Props) {
  const [control, common] = [controlFor(op, known?.type), known?.values ?? []];
  if (control === "list") return <Several values={Array.isArray(value) ? value : []} {...{ common, onChange }} />;
  if (control === "duration") return <Duration value={String(value ?? "")} onChange={onChange} />;
  // A value that came through the API or a file may be written in a way that only a text box can show.
  if (typeof value === "boolean" || (control === "boolean" && value === undefined)) {
    return (
      <select
        aria-label="Value"
        required
        value={String(value ?? "")}
        onChange={({ currentTarget }) => onChange(currentTarget.value === "true")}
      >
        <option value="" disabled>
          Choose
        </option>
        <option value="true">yes</option>
        <option value="false">no</option>
      </select>
    );
  }
  if (control === "number" && typeof value !== "string") {
    return <Amount label="Value" value={value as number | undefined} onChange={onChange} />;
  }
  if (control === "date" && (value === undefined || DAY.test(String(value)))) {
    return (
      <input
        type="date"
        aria-label="Value"
        required
        max="9999-12-31"
        defaultValue={String(value ?? "")}
        onInput={({ currentTarget }) => onChange(DAY.test(currentTarget.value) ? currentTarget.value : undefined)}
      />
    );
  }
  return <Text value={String(value ?? "")} common={common} onChange={(text) => onChange(text || undefined)} />;
}

function Text({ value, common, onChange }: { value: string; common: string[]; onChange: (text: string) => void }) {
  const id = useId();
  return (
    <>
      <input
        aria-label="Value"
        required
        list={id}
        maxLength={LONGEST_TEXT}
        value={value}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
      <datalist id={id}>
        {common.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
      {!value && <Common values={common} onPick={onChange} />}
    </>
  );
}

type AmountProps = { label: string; value?: number; min?: number; max?: number; onChange: (value?: number) => void };

/** It keeps its own text, so that `1.` and `1.0` survive on the way to `1.05`. */
function Amount({ label, value, min = -1e15, max = 1e15, onChange }: AmountProps) {
  const [initial] = useState(value);
  return (
    <input
      type="number"
      aria-label={label}
      required
      step={min === 1 ? 1 : "any"}
      {...{ min, max }}
      defaultValue={initial}
      onInput={({ currentTarget: box }) => onChange(box.validity.valid ? box.valueAsNumber : undefined)}
    />
  );
}

function Duration({ value, onChange }: { value: string; onChange: (value?: string) => void }) {
  const [amount, storedUnit] = splitDuration(value);
  const [unit, setUnit] = useState(value ? storedUnit : "d");
  function change(amount: number | undefined, unit: string) {
    setUnit(unit);
    onChange(amount ? `${amount}${unit}` : undefined);
  }
  return (
    <div class="condition-duration">
      <Amount
        label="Value"
        min={1}
        max={LONGEST_DAYS}
        value={Number(amount) || undefined}
        onChange={(amount) => change(amount, unit)}
      />
      <select aria-label="Unit" value={unit} onChange={(event) => change(Number(amount), event.currentTarget.value)}>
        {Object.entries(UNITS).map(([each, word]) => (
          <option key={each} value={each}>
            {word}s
          </option>
        ))}
      </select>
    </div>
  );
}

type SeveralProps = { values: Value[]; common: string[]; onChange: (values: Value[]) => void };

/** What is being typed counts as the last value. Making it a chip on blur would move a button from under a click. */
function Several({ values: withTyped, common, onChange }: SeveralProps) {
  const [isOverLimit, setOverLimit] = useState(false);
  const [typed, setTyped] = useState("");
  const values = typed.trim() ? withTyped.slice(0, -1) : withTyped;
  function change(chips: Value[], text: string) {
    const all = text.trim() ? [...chips, text.trim()] : chips;
    setOverLimit(all.length > MOST_VALUES);
    if (all.length > MOST_VALUES) return;
    setTyped(text);
    onChange(all);
  }
  function add(texts: string[]) {
    const added = texts.map((each) => each.trim().slice(0, LONGEST_TEXT)).filter(Boolean);
    change([...new Set([...values, ...added])], "");
  }
  function pasteColumn(event: ClipboardEvent) {
    const lines = event.clipboardData?.getData("text").split(/[\r\n\t]+/) ?? [];
    if (lines.length < 2) return;
    event.preventDefault();
    add([typed, ...lines]);
  }
  return (
    <>
      <input
        aria-label="Value"
        placeholder="Type one, press Enter"
        required={!values.length}
        maxLength={LONGEST_TEXT}
        value={typed}
        onInput={({ currentTarget }) => change(values, currentTarget.value)}
        onPaste={pasteColumn}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          add([typed]);
        }}
      />
      {values.length > 0 && (
        <div class="condition-values">
          {values.map((each, index) => (
            <button
              type="button"
              key={each}
              class="chip"
              aria-label={`Remove ${each}`}
              onClick={() => change(values.toSpliced(index, 1), typed)}
            >
              {String(each)} ×
            </button>
          ))}
        </div>
      )}
      {isOverLimit && <small class="field-error">Nothing was added: a list has at most {MOST_VALUES} values.</small>}
      <Common values={common.filter((each) => !values.includes(each))} onPick={(each) => add([typed, each])} />
    </>
  );
}

function Common({ values, onPick }: { values: string[]; onPick: (value: string) => void }) {
  if (!values.length) return null;
  return (
    <div class="condition-values" role="group" aria-label="Common values">
      {values.map((each) => (
        <button type="button" key={each} onClick={() => onPick(each)}>
          {each}
        </button>
      ))}
    </div>
  );
}
