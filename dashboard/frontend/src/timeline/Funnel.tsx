// What became of those who entered the live timeline in a period.
import { useState } from "preact/hooks";
import { channelName } from "../draft/document.js";
import type { Answer } from "../draft/types.ts";
import { useAnswer } from "../server.js";
import { Field, Select } from "../ui.jsx";

type ChannelCounts = { channel: string; got: number; others: { label: string; count: number; tone: string }[] };
type StepCounts = { when: string; name: string; is_live: boolean; converted: number; channels: ChannelCounts[] };
type Counts = { entered: number; reached_goal: number; goal: string | null; steps: StepCounts[] };

const PERIODS = { 7: "The last 7 days", 30: "The last 30 days", 90: "The last 90 days", 365: "The last year" };
const number = (count: number) => count.toLocaleString("en");

export function Funnel({ url }: { url: string }) {
  const [days, setDays] = useState("30");
  const answer = useAnswer(url, { days: Number(days) }, [days]) as Answer<Counts> | null;
  return (
    <>
      <Field label="People who entered in">
        <Select value={days} options={PERIODS} onChange={setDays} />
      </Field>
      {answer && !answer.ok && <p class="notice bad">{answer.body.message}</p>}
      {answer?.ok &&
        (answer.body.entered ? (
          <Stages {...answer.body} />
        ) : (
          <p class="muted">Nobody entered in that time. Events count from when a follow-up or a goal is published.</p>
        ))}
    </>
  );
}

function Stages({ entered, reached_goal, goal, steps }: Counts) {
  return (
    <>
      <ol class="funnel" aria-label="Funnel">
        <li>
          <Bar label="Entered" count={entered} whole={entered} tone="wait" />
        </li>
        {steps.map((step, index) => (
          <Stage step={step} entered={entered} key={index} />
        ))}
        {(goal || reached_goal > 0) && (
          <li>
            <Bar
              label={goal ? `Reached “${goal}”` : "Reached the goal"}
              count={reached_goal}
              whole={entered}
              tone="good"
            />
          </li>
        )}
      </ol>
      <p class="muted small">
        Steps count messages that were sent, each once it is due, so later steps lack those who entered lately. A goal
        is credited to the last message of the seven days before it.
      </p>
    </>
  );
}

function Stage({ step, entered }: { step: StepCounts; entered: number }) {
  const label = `${step.when}: ${step.name}${step.is_live ? "" : " (no longer on the timeline)"}`;
  return (
    <li>
      {step.channels.length === 0 && (
        <div class="row between">
          <strong>{label}</strong> <span class="muted">None due yet</span>
        </div>
      )}
      {step.channels.map(({ channel, got, others }) => [
        <Bar
          label={step.channels.length > 1 ? `${label} · ${channelName(channel) as string}` : label}
          count={got}
          whole={entered}
          tone="info"
        />,
        others.map((other) => (
          <small class={other.tone}>
            <span class="dot" />
            {other.label} <b>{number(other.count)}</b>
          </small>
        )),
      ])}
      {step.converted > 0 && (
        <small class="good">
          <span class="dot" />
          Credited with the goal <b>{number(step.converted)}</b>
        </small>
      )}
    </li>
  );
}

function Bar({ label, count, whole, tone }: { label: string; count: number; whole: number; tone: string }) {
  const percent = (100 * count) / whole;
  return (
    <div class={`share ${tone}`}>
      <strong>{label}</strong>
      <span>
        {number(count)} <span class="muted">{percent.toFixed(0)}%</span>
      </span>
      <div class="track">
        <div style={{ width: `${Math.min(percent, 100)}%` }} />
      </div>
    </div>
  );
}
