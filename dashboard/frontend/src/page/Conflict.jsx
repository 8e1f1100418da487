import { diffWords } from "diff";
import { useState } from "preact/hooks";
import { boot } from "../boot.js";
import { channelName, fieldName, languageName } from "../draft/document.js";
import { Choice, Dialog } from "../ui.jsx";

/** `after` with what is new in it marked, and if asked, what `before` had struck out. */
export function Changes({ before, after, showsRemoved }) {
  const pieces = diffWords(before, after, { timeout: 500 }) ?? [{ value: after }];
  return (
    <pre class="changes" tabindex="0" dir="auto">
      {pieces.map(({ value, added, removed }) =>
        added ? <ins>{value}</ins> : removed ? showsRemoved && <del>{value}</del> : value,
      )}
    </pre>
  );
}

function placeName([top, locale, channel, ...rest]) {
  const isText = top === "content" && locale;
  const words = isText
    ? [languageName(locale), channelName(channel), ...rest.map((each) => fieldName(each) ?? each)]
    : [top, locale];
  return words.filter(Boolean).join(" › ").replaceAll("_", " ");
}

const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value, null, 1) ?? "(removed)"));

export function Conflict({ draft, onClose }) {
  const { clashes, theirs } = draft.conflict;
  const [keepsMine, setKeepsMine] = useState(clashes.map(() => true));
  const who = theirs.edited_by === boot.me ? "You, in another window," : theirs.edited_by;
  const side = (index, isMine, label, text, other) => (
    <div class="stack tight">
      <Choice
        type="radio"
        name={`clash-${index}`}
        label={label}
        checked={keepsMine[index] === isMine}
        onChange={() => setKeepsMine(keepsMine.with(index, isMine))}
      />
      <Changes before={asText(other)} after={asText(text)} />
    </div>
  );
  return (
    <Dialog
      wide
      heading={`${who} changed the same text`}
      submit="Save my choice"
      cancel="Not now"
      onSubmit={() => draft.resolve(keepsMine)}
      onClose={onClose}
    >
      <p class="muted">Choose which to keep. Changes to other fields are kept from both of you.</p>
      {clashes.map(({ path, mine, theirs }, index) => (
        <fieldset key={path.join()}>
          <legend>{placeName(path)}</legend>
          <div class="pairs">
            {side(index, true, "Keep mine", mine, theirs)}
            {side(index, false, "Keep theirs", theirs, mine)}
          </div>
        </fieldset>
      ))}
    </Dialog>
  );
}
