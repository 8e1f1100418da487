import { useEffect, useState } from "preact/hooks";
import { boot } from "../boot.js";
import { channelName, languageName } from "../draft/document.js";
import type { Answer, Draft } from "../draft/types.ts";
import { call } from "../server.js";
import { Dialog, Field, Quoted, Select } from "../ui.jsx";
import { type Choices, NewDestination } from "./NewDestination.tsx";

type Props = {
  draft: Draft;
  channel: string;
  locale: string;
  digestCount?: number;
  brand?: string;
  onClose: () => void;
};
type Outcome = { tone: "quiet" | "good" | "bad"; text: string };

const { me, urls } = boot as { me: string; urls: { test: string; destinations: Record<string, string> } };
const SENDING: Outcome = { tone: "quiet", text: "Sending…" };

export function TestDialog({ draft, channel, locale, digestCount, brand, onClose }: Props) {
  const [choices, setChoices] = useState<Choices>();
  const [picked, setPicked] = useState<string>();
  const [outcome, setOutcome] = useState<Outcome>();
  const [isAdding, setAdding] = useState(false);

  async function ask(method: string, given?: object) {
    const { ok, body } = (await call(method, urls.destinations[channel], given)) as Answer<Choices>;
    setOutcome(ok ? undefined : { tone: "bad", text: body.message });
    if (ok) setChoices(body);
    return ok ? body : undefined;
  }
  useEffect(() => void ask("GET"), []);

  const verified = choices?.verified ?? [];
  const own = verified.find((each) => each.owner === me);
  // Never a colleague's unless it was chosen.
  const to = (verified.find((each) => each.id === picked) ?? own)?.id;
  async function send() {
    if (outcome === SENDING) return;
    setOutcome(SENDING);
    if (!(await draft.save()))
      return setOutcome({ tone: "bad", text: "The draft is not saved, so it cannot be sent yet." });
    const asked = { to, channel, locale, brand, digest_count: digestCount };
    const { ok, body } = (await call("POST", urls.test, asked)) as Answer<object>;
    setOutcome({ tone: ok ? "good" : "bad", text: body.message });
  }

  const said = outcome && (
    <p role="status" class={`notice ${outcome.tone}`}>
      <Quoted text={outcome.text} />
    </p>
  );
  if (choices && isAdding)
    return (
      <NewDestination choices={choices} ask={ask} onClose={() => (setAdding(false), setOutcome(undefined))}>
        {said}
      </NewDestination>
    );
  const noun = choices && !choices.only_captures && choices.noun;
  const named = verified.map(({ id, owner, label }) => [id, owner === label ? owner : `${owner}: ${label}`]);
  return (
    <Dialog
      key="send"
      heading={`Send a test: ${channelName(channel) as string}`}
      submit={verified.length > 0 && "Send"}
      cancel="Close"
      onSubmit={send}
      onClose={onClose}
      extra={
        noun && (
          <button
            type="button"
            class={own ? "plain" : "primary"}
            onClick={() => (own ? void ask("DELETE") : setAdding(true))}
          >
            {own ? "Remove" : "Add"} my {noun}
          </button>
        )
      }
    >
      <p class="muted">
        {digestCount ? `A digest of ${digestCount} from the draft` : "The draft"} in {languageName(locale)}, filled with
        the sample data. It counts in no statistic, and its unsubscribe link changes nothing.
      </p>
      {verified.length > 0 && (
        <Field label="To" hint="Tests go only to people who can log in here.">
          <Select
            required
            value={to}
            options={{ ...(!own && { "": "Choose…" }), ...(Object.fromEntries(named) as object) }}
            onChange={setPicked}
          />
        </Field>
      )}
      {choices && !verified.length && (
        <p>
          {noun
            ? `A test can go only to a verified ${noun} of somebody who logs in here, and there is none yet.`
            : "This installation only captures this channel, so no test could arrive."}
        </p>
      )}
      {said}
    </Dialog>
  );
}
