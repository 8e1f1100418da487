import { useState } from "preact/hooks";
import { boot } from "../boot.js";
import { TextField } from "../fields/TextField.jsx";
import { Choice, Dialog, Field, Icon, IconButton, Input } from "../ui.jsx";

type Part = { data?: Record<string, string>; badge?: boolean };
type Props = {
  part: Part;
  isSource: boolean;
  isDigest: boolean;
  problemsIn: (field: string) => never[];
  onChange: (path: string[], value: unknown) => void;
};

const { pushData } = boot as { pushData: { most: number; reserved: string } };
const NAME = /^[A-Za-z][\w-]{0,49}$/;

function whyNot(name: string, taken: string[]): string | undefined {
  if (!NAME.test(name)) return "Start with a letter, and use up to 50 letters, digits, dashes and underscores.";
  if (new RegExp(`^(${pushData.reserved})$`).test(name)) return "Zvonek or the push services use this name.";
  return taken.includes(name) ? "There is one of this name already." : undefined;
}

/** What a push carries for the app and not for its reader: the badge, and named values. */
export function PushExtras({ part, isSource, isDigest, problemsIn, onChange }: Props) {
  const [adding, setAdding] = useState<{ name: string; problem?: string }>();
  const names = Object.keys(part.data ?? {});
  const [isOpen] = useState(names.length > 0 || part.badge !== undefined);
  function add(name: string) {
    const problem = whyNot(name, names);
    if (!problem) onChange(["data", name], "");
    setAdding(problem ? { name, problem } : undefined);
  }
  const remove = (name: string) => onChange(names.length > 1 ? ["data", name] : ["data"], undefined);
  return (
    <details open={isOpen || undefined}>
      <summary>For the app</summary>
      <div class="stack">
        {!isSource && <p class="muted small">What is not set here comes from the source language.</p>}
        {!isDigest && (isSource || part.badge !== undefined) && (
          <Choice
            label="Show the unread count on the app's icon"
            hint="It counts the unread items in the person's in-app inbox."
            checked={part.badge}
            onChange={(isOn: boolean) => onChange(["badge"], isOn || undefined)}
          />
        )}
        {names.map((name) => (
          <TextField
            key={name}
            oneLine
            label={name}
            aside={<IconButton icon="trash-2" label={`Remove ${name}`} onClick={() => remove(name)} />}
            value={part.data?.[name]}
            problems={problemsIn(`data.${name}`)}
            onChange={(text: string) => onChange(["data", name], text)}
          />
        ))}
        {names.length < pushData.most && (
          <div>
            <button type="button" onClick={() => setAdding({ name: "" })}>
              <Icon name="plus" /> Add a value
            </button>
          </div>
        )}
      </div>
      {adding && (
        <Dialog
          heading="Add a value for the app"
          submit="Add"
          onSubmit={() => add(adding.name.trim())}
          onClose={() => setAdding(undefined)}
        >
          <Field label="Name" hint="The name that your app reads, such as order_id. People do not see it.">
            <Input required value={adding.name} onChange={(name: string) => setAdding({ name })} />
          </Field>
          {adding.problem && (
            <p role="alert" class="notice bad">
              {adding.problem}
            </p>
          )}
        </Dialog>
      )}
    </details>
  );
}
