// What surrounds both pages: the state of saving, and the buttons in the heading.
import { createPortal } from "preact";
import { useEffect, useState } from "preact/hooks";
import { boot } from "../boot.js";
import { languageName, sourceContent } from "../draft/document.js";
import { call } from "../server.js";
import { Dialog, Field, Icon, Quoted, Select } from "../ui.jsx";
import { Conflict } from "./Conflict.jsx";

export function Chrome({ draft, locale, digestCount }) {
  const [testing, setTesting] = useState(false);
  const { state, saved } = draft;
  const words =
    state === "saved" ? (saved.is_live ? "Same as live" : "Draft saved") : state === "saving" ? "Saving…" : "Not saved";
  const name = draft.document.name ?? boot.key;
  useEffect(() => void (boot.translating || (document.querySelector("h1").textContent = name)), [name]);
  const actions = (
    <>
      <span role="status" class={`save-state ${{ saved: "good", saving: "quiet" }[state] ?? "bad"}`}>
        <span class="dot" />
        {words}
      </span>
      {boot.urls.history && (
        <SavingLink draft={draft} class="button" href={boot.urls.history}>
          <Icon name="history" /> History
        </SavingLink>
      )}
      {sourceContent(draft.document).email && (
        <button type="button" onClick={() => setTesting(true)}>
          <Icon name="send" /> Send me a test
        </button>
      )}
      <SavingLink draft={draft} class="button primary" href={boot.urls.review}>
        Review and publish
      </SavingLink>
    </>
  );
  return (
    <>
      {createPortal(actions, document.getElementById("editor-actions"))}
      <Trouble draft={draft} />
      {testing && (
        <TestDialog draft={draft} locale={locale} digestCount={digestCount} onClose={() => setTesting(false)} />
      )}
    </>
  );
}

/** A link to a page that reads the saved draft. */
export function SavingLink({ draft, ...rest }) {
  async function follow(event) {
    if (draft.state === "saved") return;
    event.preventDefault();
    if (await draft.save()) location.assign(rest.href);
  }
  return <a {...rest} onClick={follow} />;
}

function Trouble({ draft }) {
  const [postponed, setPostponed] = useState(false);
  const notice = (tone, heading, text, action) => (
    <div class={`notice ${tone} row between`} role="alert">
      <p>
        <strong>{heading}</strong> {text}
      </p>
      {action}
    </div>
  );
  const button = (text, onClick) => (
    <button type="button" onClick={onClick}>
      {text}
    </button>
  );
  const logIn = (
    <a class="button" href={boot.urls.login} target="_blank">
      Log in again in a new tab
    </a>
  );
  const kept = "Your text is kept in this browser, and will be saved";
  if (draft.state === "logged-out")
    return notice("warn", "Your log-in has expired.", `${kept} once you log in.`, logIn);
  if (draft.state === "offline") return notice("warn", draft.problem, `${kept} as soon as possible.`);
  if (draft.state === "refused")
    return notice(
      "bad",
      "This cannot be saved.",
      <Quoted text={draft.problem} />,
      button("Go back to the saved draft", draft.discard),
    );
  if (draft.state === "conflict" && !postponed) return <Conflict draft={draft} onClose={() => setPostponed(true)} />;
  if (draft.state === "conflict")
    return notice(
      "bad",
      "Somebody else changed the same text.",
      `${kept} once you choose.`,
      button("Compare", () => setPostponed(false)),
    );
  return draft.recovered && notice("info", "We brought back your unsaved text.", "It was kept in this browser.");
}

function TestDialog({ draft, locale, digestCount, onClose }) {
  const [to, setTo] = useState(boot.me);
  const [outcome, setOutcome] = useState();
  async function send() {
    if (outcome?.waiting) return;
    setOutcome({ waiting: true, body: { message: "Sending…" } });
    const unsaved = { body: { message: "The draft is not saved, so it cannot be sent yet." } };
    setOutcome(
      (await draft.save()) ? await call("POST", boot.urls.test, { to, locale, digest_count: digestCount }) : unsaved,
    );
  }
  return (
    <Dialog heading="Send a test" submit="Send" cancel="Close" onSubmit={send} onClose={onClose}>
      <p class="muted">
        The draft in {languageName(locale)}, filled with the sample data. It counts in no statistic, and its unsubscribe
        link changes nothing.
      </p>
      <Field label="To" hint="Tests go only to people who can log in here.">
        <Select value={to} options={Object.fromEntries(boot.staff.map((each) => [each, each]))} onChange={setTo} />
      </Field>
      {outcome && (
        <p role="status" class={`notice ${outcome.waiting ? "quiet" : outcome.ok ? "good" : "bad"}`}>
          <Quoted text={outcome.body.message} />
        </p>
      )}
    </Dialog>
  );
}
