import { useState } from "preact/hooks";
import { boot } from "../boot.js";
import {
  channelName,
  languageName,
  rulesOf,
  sourceChannels,
  sourceContent,
  sourceLocale,
  withoutChannel,
} from "../draft/document.js";
import { FORMATS, withFormat } from "../draft/formats.js";
import { toTranslate } from "../draft/toTranslate.ts";
import { PartField } from "../fields/PartField.jsx";
import { nearMissesIn } from "../fields/nearMisses.js";
import { call } from "../server.js";
import { Dialog, Icon, Segments } from "../ui.jsx";
import { SavingLink } from "./Chrome.jsx";
import { PushExtras } from "./PushExtras.tsx";

const FIELDS = ["subject", "preheader", "title", "body", "url"];
const fieldsOf = (channel) => FIELDS.filter((name) => boot.channels[channel].fields.includes(name));
export const translateUrl = (locale) => `${boot.urls.translate}?${new URLSearchParams({ locale })}`;
export const hasDigest = (document, channel, locale) =>
  Boolean(
    document.content[locale][channel]?.digest || rulesOf(document).find((rule) => rule.channel === channel)?.digest,
  );

/** What one language says on one channel: the single message, or with `digest` its digest. */
export function Content({ draft, channel, locale, digest, problems, nearMisses, onDigest }) {
  const [failure, setFailure] = useState();
  const { document } = draft;
  const [partPath, source] = [["content", locale, channel], sourceContent(document)[channel]];
  const part = draft.get(partPath);
  const isSource = locale === sourceLocale(document);
  const start = `Start from the ${languageName(sourceLocale(document))} text`;
  if (!part) {
    const text = `Until there is one, these people get it in ${languageName(sourceLocale(document))}.`;
    return (
      <section class="card">
        <Offer
          heading={`No ${languageName(locale)} version yet`}
          text={text}
          action={start}
          onClick={() => draft.set(partPath, toTranslate(source))}
        />
      </section>
    );
  }
  const path = digest ? [...partPath, "digest"] : partPath;
  const format = channel === "email" ? (part.format ?? "html") : undefined;
  function problemsIn(field) {
    const hints = nearMissesIn(draft, nearMisses, channel, field);
    // A misspelt name also fails to render, which need not be said twice.
    const isHinted = ({ text }) => hints.some(({ path }) => text.startsWith(`\`${path.at(-1)}\` is missing`));
    return [...problems.filter((each) => each.field === field && !isHinted(each)), ...hints];
  }
  async function writeDigest() {
    const { ok, body } = await call("POST", boot.urls.digest, { document, channel, locale });
    setFailure(ok ? null : body.message);
    if (ok && !draft.get(path)) draft.set(path, body);
  }
  const field = (name, aside) => (
    <PartField
      key={[...path, name, name === "body" && format].join()}
      field={name}
      format={format}
      aside={aside}
      value={draft.get([...path, name])}
      problems={problemsIn(digest ? `digest ${name}` : name)}
      onChange={(text) => draft.set([...path, name], text)}
    />
  );
  const formats = format && (
    <Segments
      label="Way of writing"
      value={format}
      options={FORMATS}
      onChange={(chosen) => draft.set(partPath, withFormat(part, chosen))}
    />
  );
  return (
    <section class="card stack">
      {!isSource && <TranslationState draft={draft} locale={locale} />}
      {hasDigest(document, channel, locale) && (
        <div>
          <Segments
            label="Message"
            value={digest}
            options={{ false: "Single message", true: "Digest" }}
            onChange={(chosen) => onDigest(chosen === "true")}
          />
        </div>
      )}
      {draft.get(path) ? (
        <>
          {fieldsOf(channel).map((name) => field(name, name === "body" && formats))}
          {format && (
            <details open={Boolean(draft.get([...path, "text"])) || undefined}>
              <summary>Write the plain-text part yourself</summary>
              {field("text")}
            </details>
          )}
          {boot.channels[channel].fields.includes("data") && (
            <PushExtras
              key={path.join()}
              part={draft.get(path)}
              isSource={isSource}
              isDigest={digest}
              problemsIn={(name) => problemsIn(digest ? `digest ${name}` : name)}
              onChange={(inner, value) => draft.set([...path, ...inner], value)}
            />
          )}
          <Removal draft={draft} channel={channel} locale={locale} path={path} digest={digest} />
        </>
      ) : (
        <Offer
          heading="The built-in digest is used"
          text="It puts the single messages into one, as the preview shows."
          action="Write my own"
          onClick={writeDigest}
        >
          {source.digest && (
            <button type="button" onClick={() => draft.set(path, toTranslate(source.digest))}>
              {start}
            </button>
          )}
          {failure && <p class="remark bad">{failure}</p>}
        </Offer>
      )}
    </section>
  );
}

const Offer = ({ heading, text, action, onClick, children }) => (
  <div class="empty">
    <Icon name="pencil" />
    <h2>{heading}</h2>
    <p>{text}</p>
    <button type="button" onClick={onClick}>
      {action}
    </button>
    {children}
  </div>
);

function TranslationState({ draft, locale }) {
  const state = draft.saved.languages[locale] ?? "missing";
  const words = {
    current: "This translation is current.",
    stale: "The source has changed since this was translated.",
    missing: "Some of this is not translated yet.",
  };
  return (
    <p class={`remark row between ${state === "current" ? "quiet" : "warn"}`}>
      {words[state]}
      <SavingLink draft={draft} href={translateUrl(locale)}>
        Translate side by side
      </SavingLink>
    </p>
  );
}

function Removal({ draft, channel, locale, path, digest }) {
  const [asked, setAsked] = useState();
  const { document } = draft;
  const isSource = locale === sourceLocale(document);
  const [what, text, remove] = digest
    ? ["this digest", "The built-in digest is used instead.", () => draft.set(path, undefined)]
    : isSource
      ? [
          channelName(channel),
          "Its text goes from the draft, in every language.",
          () => draft.replace(withoutChannel(document, channel)),
        ]
      : [
          languageName(locale),
          "The translation goes from the draft, on every channel.",
          () => draft.set(["content", locale], undefined),
        ];
  if (!digest && isSource && sourceChannels(document).length === 1) return null;
  return (
    <div class="row end">
      <button type="button" class="tool worded" onClick={() => setAsked(true)}>
        <Icon name="trash-2" /> Remove {what}
      </button>
      {asked && (
        <Dialog
          danger
          heading={`Remove ${what}?`}
          submit="Remove"
          onSubmit={() => (setAsked(false), remove())}
          onClose={() => setAsked(false)}
        >
          <p>{text} Nothing changes for recipients until you publish.</p>
        </Dialog>
      )}
    </div>
  );
}
