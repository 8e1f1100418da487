import { boot } from "../boot.js";
import { ConditionBuilder } from "../conditions/ConditionBuilder.tsx";
import { Duration } from "../rules/Duration.jsx";
import { Field, IconButton, Select } from "../ui.jsx";
import type { Engagement, Step } from "./steps.ts";

export type TemplateChoice = { key: string; name: string; url: string; obstacle: string | null };
type Props = { step: Step; number: number; templates: TemplateChoice[]; onChange: (step: Step | undefined) => void };

const { key: ownKey, urls } = boot as { key: string; urls: { condition_fields: string } };
const UNLESS = {
  "": "Whatever they did",
  opened: "Unless they opened it",
  clicked: "Unless they clicked in it",
  read: "Unless they read it in the app",
};

/** One follow-up. Removing it reports `undefined`. */
export function StepFields({ step, number, templates, onChange }: Props) {
  function change(changes: Partial<Step>) {
    const entries = Object.entries({ ...step, ...changes }).filter(([, value]) => value !== undefined);
    onChange(Object.fromEntries(entries) as Step);
  }
  const chosen = templates.find((each) => each.key === step.template);
  const offered = templates.filter((each) => !each.obstacle || each === chosen);
  const options = {
    ...(chosen ? {} : { [step.template]: step.template || "Choose…" }),
    ...Object.fromEntries(offered.map((each) => [each.key, each.name])),
  };
  const obstacle = chosen ? chosen.obstacle : step.template && "does not exist";
  return (
    <div class="follow-up" role="group" aria-label={`Follow-up ${number}`}>
      <div class="pairs">
        <Duration
          label="After"
          hint=""
          placeholder=""
          required
          value={step.after}
          onChange={(after: string) => change({ after })}
        />
        <div class="field">
          <Field label="Send">
            <Select value={step.template} options={options} onChange={(template: string) => change({ template })} />
          </Field>
          {obstacle && <span class="field-error">This template {obstacle}, so it cannot follow.</span>}
        </div>
        <Field label="Going by the first message">
          <Select
            value={step.unless}
            options={UNLESS}
            onChange={(unless: Engagement | "") => change({ unless: unless || undefined })}
          />
        </Field>
        {chosen && chosen.key !== ownKey && (
          <a class="small" href={chosen.url}>
            Edit “{chosen.name}”
          </a>
        )}
      </div>
      <IconButton icon="trash-2" label={`Remove follow-up ${number}`} onClick={() => onChange(undefined)} />
      <ConditionBuilder
        lead="Only if"
        fieldsUrl={urls.condition_fields}
        value={step.if}
        onChange={(condition) => change({ if: condition })}
      />
    </div>
  );
}
