// Shows what a made-up person would get, and when.
import { useState } from "preact/hooks";
import { fieldLabel } from "../conditions/sentence.ts";
import { ATTRIBUTES } from "../conditions/types.ts";
import { channelName } from "../draft/document.js";
import { withValue } from "../draft/paths.js";
import type { Answer } from "../draft/types.ts";
import { MailFrame } from "../preview/MailFrame.jsx";
import { Duration } from "../rules/Duration.jsx";
import { Field, Input, Quoted, Select } from "../ui.jsx";
import { type TimelineDocument, recipientFields } from "./steps.ts";

type Message = {
  name: string;
  at: string;
  channel: string | null;
  fields: Record<string, string> | null;
  skipped: string | null;
  problem: string | null;
};
export type TrialAnswer = { messages: Message[]; warnings: string[] };
/** `starts` is a time in this browser's zone, and `values` go by the fields' names in conditions. */
type Person = { starts: string; did: string; goalAfter?: string; values: Record<string, string> };

const MAIL_WIDTH = 640;
const DID = {
  "": "They do nothing",
  opened: "They open it",
  clicked: "They click in it",
  read: "They read it in the app",
};
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const OWN_SETTINGS = ["locale", "timezone"];

export function firstScenario(): Person {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return { starts: local.toISOString().slice(0, 16), did: "", values: {} };
}

/** The person as the server takes them. */
export function scenarioFor(person: Person, document: TimelineDocument, locale: string): object {
  let scenario: object = {
    starts_at: new Date(person.starts || Date.now()).toISOString(),
    locale,
    timezone: ZONE,
    did: person.did || undefined,
    goal_after: person.goalAfter,
  };
  for (const field of recipientFields(document.follow_ups ?? [])) {
    const path = field.split(".").slice(1);
    const place = field.startsWith(ATTRIBUTES) || OWN_SETTINGS.includes(path[0] ?? "") ? path : ["profile", ...path];
    if (person.values[field]) scenario = withValue(scenario, place as [string], person.values[field]) as object;
  }
  return scenario;
}

type Props = {
  document: TimelineDocument;
  person: Person;
  onChange: (person: Person) => void;
  answer: Answer<TrialAnswer> | null;
};

export function Trial({ document, person, onChange, answer }: Props) {
  const steps = document.follow_ups ?? [];
  const change = (changes: Partial<Person>) => onChange({ ...person, ...changes });
  return (
    <>
      <div class="pairs">
        <Field label="The event comes on" hint={ZONE}>
          <Input type="datetime-local" value={person.starts} onChange={(starts: string) => change({ starts })} />
        </Field>
        {steps.some((step) => step.unless) && (
          <Field label="With the first message">
            <Select value={person.did} options={DID} onChange={(did: string) => change({ did })} />
          </Field>
        )}
        {recipientFields(steps).map((field) => (
          <Field label={`Their ${fieldLabel(field)}`} key={field}>
            <Input
              value={person.values[field]}
              onChange={(value: string) => change({ values: { ...person.values, [field]: value } })}
            />
          </Field>
        ))}
        {document.goal && (
          <Duration
            label="They reach the goal after"
            hint=""
            placeholder="Never"
            required={false}
            usualUnit="d"
            value={person.goalAfter}
            onChange={(goalAfter?: string) => change({ goalAfter })}
          />
        )}
      </div>
      {answer && !answer.ok && <p class="notice bad">{answer.body.message}</p>}
      {answer?.ok && (
        <div class="divided">
          <ol class="timeline tried" aria-label="What they would get">
            {answer.body.messages.map((message, index) => (
              <TriedMessage message={message} key={index} />
            ))}
          </ol>
        </div>
      )}
      <p class="muted small">
        Times are on the person’s own clock. Filled from this template’s sample data. A real person’s opt-outs, quiet
        hours, digests and caps apply as well.
      </p>
    </>
  );
}

function TriedMessage({ message: { name, at, channel, fields, skipped, problem } }: { message: Message }) {
  const [isOpen, setOpen] = useState(false);
  const heading = fields?.subject ?? fields?.title;
  return (
    <li class={problem ? "bad" : skipped ? "quiet" : "good"}>
      <div class="row between">
        <strong>{name}</strong>
        <small>{[channel && (channelName(channel) as string), at].filter(Boolean).join(" · ")}</small>
      </div>
      {skipped && <p class="muted">Skipped. {skipped}</p>}
      {problem && (
        <p class="field-error">
          <Quoted text={problem} />
        </p>
      )}
      {fields?.html ? (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>{heading || "(No subject)"}</summary>
          {isOpen && <MailFrame html={fields.html} width={MAIL_WIDTH} />}
        </details>
      ) : (
        fields && (
          <div class="bubble">
            {heading && <strong>{heading}</strong>}
            <p>{fields.body ?? fields.text}</p>
          </div>
        )
      )}
    </li>
  );
}
