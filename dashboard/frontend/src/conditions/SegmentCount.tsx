import { useEffect, useState } from "preact/hooks";
import { type Ask, type Progress, type Unreadable, counts } from "./counting.ts";
import { fieldLabel } from "./sentence.ts";
import type { Condition } from "./types.ts";

type Props = { condition: Condition; urls: DOMStringMap; csrf: string };
type State = { of?: Condition; progress?: Progress; error?: string };

const TYPING_PAUSE = 400;
const TIMEOUT = 60_000;
const KINDS = {
  number: ["a number", "1,290"],
  date: ["a date", "01/02/2026"],
  yes_no: ["yes or no", "maybe"],
};
const number = (count: number) => count.toLocaleString("en");

export function SegmentCount({ condition, urls, csrf }: Props) {
  const [{ of, progress, error }, setState] = useState<State>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const overtaken = new AbortController();
    const ask: Ask = async (step, body) => {
      const response = await fetch(urls[step] ?? "", {
        method: "POST",
        headers: { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": csrf },
        body: JSON.stringify(body),
        signal: AbortSignal.any([overtaken.signal, AbortSignal.timeout(TIMEOUT)]),
      });
      const answer = (await response.json()) as Awaited<ReturnType<Ask>> & { message?: string };
      if (!response.ok) throw new Error(answer.message, { cause: response.status });
      return answer;
    };
    async function count() {
      try {
        for await (const progress of counts(condition, ask)) setState({ of: condition, progress });
      } catch (fault) {
        const error = fault instanceof Error && fault.cause ? fault.message : "Zvonek did not answer.";
        if (!overtaken.signal.aborted) setState({ of: condition, error });
      }
    }
    const timer = setTimeout(count, of ? TYPING_PAUSE : 0);
    return () => (clearTimeout(timer), overtaken.abort());
  }, [condition, attempt]);

  return (
    <div class={of === condition ? "stack" : "stack outdated"} aria-busy={of !== condition}>
      <h2>Who fits now</h2>
      {progress && <Result {...progress} isEverybody={!of?.length} />}
      {!of && <p class="muted">Counting…</p>}
      {error && (
        <p class="notice warn row between" role="alert">
          They could not be counted. {error}
          <button type="button" onClick={() => setAttempt(attempt + 1)}>
            Try again
          </button>
        </p>
      )}
    </div>
  );
}

function Result({ count, counted, isEverybody }: Progress & { isEverybody: boolean }) {
  const about = counted === undefined ? "" : "about ";
  return (
    <>
      <p role="status">
        <strong class="figure">
          {about && !count.fitting ? "Few or none" : `${about && "About "}${number(count.fitting)}`}
        </strong>{" "}
        of {about}
        {number(count.read)} {count.read === 1 ? "recipient" : "recipients"}
        {isEverybody && count.read > 0 && ". With no condition, that is everybody."}
      </p>
      {counted !== undefined && (
        <label class="stack tight muted small">
          Estimated from a sample. Counting exactly…
          <progress value={counted} max={Math.max(count.read, counted)} />
        </label>
      )}
      {count.unreadable.map((each) => (
        <UnreadableNotice key={`${each.kind} ${each.field}`} {...each} about={about} />
      ))}
      {count.people.length > 0 && (
        <div class="stack tight divided">
          <h3>{about || count.people.length < count.fitting ? "A few of them" : "They are"}</h3>
          <ul class="sample">
            {count.people.map(({ name, address }, index) => (
              <li key={index}>
                {name ?? "No name"} <span class="muted">{address ?? "No address"}</span>
              </li>
            ))}
          </ul>
        </div>
      )}
      <p class="muted small">
        {count.read ? "Opt-outs and suppressions apply at sending." : "Import a list, or let your app send recipients."}
      </p>
    </>
  );
}

function UnreadableNotice({ field, kind, count, about }: Unreadable & { about: string }) {
  const [asked, example] = KINDS[kind];
  return (
    <p class="notice warn">
      <strong>
        For {about}
        {number(count)} {count === 1 ? "person" : "people"}, “{fieldLabel(field)}” cannot be read as {asked}.
      </strong>{" "}
      It is something else, or unclear like “{example}”. Zvonek does not guess, and compares it as if it were empty.
    </p>
  );
}
