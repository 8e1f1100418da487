// The editor's Follow-ups tab: the timeline on the left, and its trial or its results on the right.
import { useEffect, useState } from "preact/hooks";
import { boot } from "../boot.js";
import type { Answer, Path } from "../draft/types.ts";
import { call, useAnswer } from "../server.js";
import { CheckedInput, Field, Icon, Quoted, Segments } from "../ui.jsx";
import { Funnel } from "./Funnel.tsx";
import { type TemplateChoice, StepFields } from "./StepFields.tsx";
import { type TrialAnswer, Trial, firstScenario, scenarioFor } from "./Trial.tsx";
import { MOST_STEPS, type Step, type TimelineDocument, nextStep, timelineSentence } from "./steps.ts";

type Draft = { document: TimelineDocument & { secret_fields?: string[] }; set(path: Path, value: unknown): void };
type Choices = { templates: TemplateChoice[]; goals: string[]; parents: string[] };

const page = boot as {
  key: string;
  always_secret: string[];
  urls: { history: string | null; timeline: { choices: string; trial: string; funnel: string; planned: string } };
};
const urls = page.urls.timeline;

export function Timeline({ draft, locale }: { draft: Draft; locale: string }) {
  const { document } = draft;
  const [choices, setChoices] = useState<Answer<Choices>>();
  useEffect(() => void call("GET", urls.choices).then((answer) => setChoices(answer as Answer<Choices>)), []);
  const [side, setSide] = useState("trial");
  const [person, setPerson] = useState(firstScenario);
  const scenario = scenarioFor(person, document, locale);
  const trial = useAnswer(urls.trial, { document, scenario }, [document, person, locale]) as Answer<TrialAnswer> | null;
  if (!choices) return <p class="muted">Loading…</p>;
  if (!choices.ok) return <p class="notice bad">{choices.body.message} Reload the page to try again.</p>;

  const ownName = document.name ?? page.key;
  const templates = choices.body.templates.map((each) =>
    each.key === page.key ? { ...each, name: `${ownName}, again`, obstacle: null } : each,
  );
  const nameOf = (key: string) => templates.find((each) => each.key === key)?.name ?? key;
  const parents = templates.filter((each) => choices.body.parents.includes(each.key));
  return (
    <div class="workbench">
      <div class="stack">
        <p class="notice wait" aria-live="polite">
          <strong>{timelineSentence(ownName, document, nameOf)}</strong>
        </p>
        {parents.length > 0 && (
          <p class="notice">
            This template follows{" "}
            {parents.map((each, index) => [index > 0 && ", ", <a href={`${each.url}?panel=timeline`}>{each.name}</a>])},
            and gets that event’s data. As a follow-up it starts none of its own.
          </p>
        )}
        <Steps draft={draft} ownName={ownName} templates={templates} goals={choices.body.goals} />
        {page.urls.history && (
          <p class="muted small">
            A change applies to new events. <a href={urls.planned}>See or stop what is already planned</a>.
          </p>
        )}
        {trial?.ok &&
          trial.body.warnings.map((text) => (
            <p class="notice warn" key={text}>
              <Quoted text={/[.?]$/.test(text) ? text : `${text}.`} />
            </p>
          ))}
      </div>
      <section class="card stack">
        <div class="row between">
          <h2>{side === "trial" ? "Try it on a made-up person" : "What became of real people"}</h2>
          {page.urls.history && (
            <Segments label="Show" value={side} options={{ trial: "Try it", funnel: "Results" }} onChange={setSide} />
          )}
        </div>
        {side === "trial" ? (
          <Trial document={document} person={person} onChange={setPerson} answer={trial} />
        ) : (
          <Funnel url={urls.funnel} />
        )}
      </section>
    </div>
  );
}

type StepsProps = { draft: Draft; ownName: string; templates: TemplateChoice[]; goals: string[] };

function Steps({ draft, ownName, templates, goals }: StepsProps) {
  const steps = draft.document.follow_ups ?? [];
  const setSteps = (next: Step[]) => draft.set(["follow_ups"], next.length ? next : undefined);
  const hasSecrets = page.always_secret.length > 0 || Boolean(draft.document.secret_fields?.length);
  // A step is stored only once it has a template, so that the draft can always be saved.
  const [blank, setBlank] = useState<Step>();
  function change(index: number, step: Step | undefined) {
    if (index < steps.length) return setSteps(step ? steps.toSpliced(index, 1, step) : steps.toSpliced(index, 1));
    if (step?.template) setSteps([...steps, step]);
    setBlank(step?.template ? undefined : step);
  }
  return (
    <section class="card">
      <ol class="timeline follow-ups">
        <li class="wait">
          <h2>At once: {ownName}</h2>
          <small>Every time below counts from here.</small>
        </li>
        {[...steps, ...(blank ? [blank] : [])].map((step, index) => (
          <li class="info" key={index}>
            <StepFields step={step} number={index + 1} templates={templates} onChange={(next) => change(index, next)} />
          </li>
        ))}
        <li>
          {hasSecrets ? (
            <p class="muted">A template that has ever held secrets can have no follow-ups.</p>
          ) : steps.length >= MOST_STEPS ? (
            <p class="muted">A timeline has at most {MOST_STEPS} follow-ups.</p>
          ) : (
            <button type="button" disabled={Boolean(blank)} onClick={() => setBlank(nextStep(steps, ""))}>
              <Icon name="plus" /> Add a follow-up
            </button>
          )}
        </li>
        <li class={draft.document.goal ? "good" : undefined}>
          <Field
            label="Stop when they reach the goal"
            hint="Optional. Once your app reports this goal for a person, nothing more of this timeline goes to them."
          >
            <CheckedInput
              list="goals"
              pattern="[A-Za-z0-9][A-Za-z0-9_.\-]{0,99}"
              title="Letters, digits, dots, dashes and underscores"
              placeholder="Such as subscribed"
              value={draft.document.goal}
              onChange={(goal?: string) => draft.set(["goal"], goal)}
            />
            <datalist id="goals">
              {goals.map((goal) => (
                <option value={goal} key={goal} />
              ))}
            </datalist>
          </Field>
        </li>
      </ol>
    </section>
  );
}
