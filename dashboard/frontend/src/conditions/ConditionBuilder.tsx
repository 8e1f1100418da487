// The one condition builder. It needs conditions.css, and nothing of the editor's page.
import { useEffect, useState } from "preact/hooks";
import { same } from "../draft/paths.js";
import { ComparisonFields } from "./ComparisonFields.tsx";
import { describe } from "./sentence.ts";
import { type Group, isFinished, newGroup, newRow, replaced, rowsOf, toCondition, toTree } from "./tree.ts";
import { type Condition, type KnownField, MOST_LEVELS, MOST_PARTS } from "./types.ts";

type Props = {
  /** The words before the sentence, such as "Only if". */
  lead: string;
  fieldsUrl: string;
  value?: Condition;
  /** Gets the finished rows, or undefined if there are none. */
  onChange: (condition: Condition | undefined) => void;
};

const TIMEOUT = 30_000;

export function ConditionBuilder({ lead, fieldsUrl, value = [], onChange }: Props) {
  const [built, setBuilt] = useState(() => ({ tree: toTree(value), value }));
  // Somebody else's edit, or an earlier draft, replaces what is being built.
  const current = same(built.value, value) ? built : { tree: toTree(value), value };
  if (current !== built) setBuilt(current);
  const rows = rowsOf(current.tree);
  const fields = useFields(rows.length ? fieldsUrl : null);

  function change(tree: Group) {
    const condition = toCondition(tree);
    setBuilt({ tree, value: condition });
    if (!same(condition, value)) onChange(condition.length ? condition : undefined);
  }
  return (
    <div class="condition" role="group" aria-label={lead}>
      <Parts
        group={current.tree}
        level={1}
        fields={fields ?? []}
        hasRoom={rows.length < MOST_PARTS}
        onChange={change}
      />
      {fields === null && <p class="field-error">The fields could not be loaded. Reload the page to try again.</p>}
      {rows.length > 0 && (
        <p class="condition-sentence" aria-live="polite">
          {value.length > 0 && (
            <strong>
              {lead} {describe(value)}.{" "}
            </strong>
          )}
          {!rows.every(isFinished) && <span class="muted">A line counts once it is filled in.</span>}
        </p>
      )}
    </div>
  );
}

/** Undefined while they load, and null if they could not be. */
function useFields(url: string | null) {
  const [fields, setFields] = useState<KnownField[] | null>();
  useEffect(() => {
    if (!url) return;
    fetch(url, { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(TIMEOUT) })
      .then((response) => response.json() as Promise<{ fields?: KnownField[] }>)
      .then((answer) => setFields(answer.fields ?? null))
      .catch(() => setFields(null));
  }, [url]);
  return fields;
}

type PartsProps = {
  group: Group;
  level: number;
  fields: KnownField[];
  hasRoom: boolean;
  onChange: (group: Group) => void;
};

function Parts({ group, level, fields, hasRoom, onChange }: PartsProps) {
  const other = group.joint === "and" ? "or" : "and";
  return (
    <div class={level > 1 ? "condition-parts inner" : "condition-parts"}>
      {group.parts.map((part, index) => {
        const replace = (next: Parameters<typeof replaced>[2]) => onChange(replaced(group, part.id, next));
        return (
          <div key={part.id} class="condition-part">
            {index > 0 && <span class="condition-joint">{group.joint}</span>}
            {"parts" in part ? (
              <Parts group={part} level={level + 1} {...{ fields, hasRoom }} onChange={replace} />
            ) : (
              <div class="condition-row">
                <ComparisonFields row={part} fields={fields} onChange={replace} />
                <div class="condition-actions">
                  {level < MOST_LEVELS && hasRoom && (
                    <button
                      type="button"
                      class="plain"
                      title={other === "or" ? "Add an alternative to this line" : "Ask for more in this alternative"}
                      onClick={() => replace(newGroup(other, [part, newRow()]))}
                    >
                      {other}…
                    </button>
                  )}
                  <button type="button" class="plain" aria-label="Remove this line" onClick={() => replace(null)}>
                    ×
                  </button>
                </div>
              </div>
            )}
          </div>
        );
      })}
      {hasRoom && (
        <button
          type="button"
          class="condition-add"
          onClick={() => onChange({ ...group, parts: [...group.parts, newRow()] })}
        >
          + {group.joint === "or" ? "Add an alternative" : "Add a condition"}
        </button>
      )}
    </div>
  );
}
