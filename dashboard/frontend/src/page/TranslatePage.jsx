import { useRef, useState } from "preact/hooks";
import { boot } from "../boot.js";
import {
  CHANNEL_ICONS,
  channelName,
  fieldName,
  languageName,
  sourceChannels,
  sourceContent,
  sourceLocale,
  spelled,
} from "../draft/document.js";
import { useDraft } from "../draft/draft.js";
import { valueAt, withValue } from "../draft/paths.js";
import { toTranslate } from "../draft/toTranslate.ts";
import { PartField } from "../fields/PartField.jsx";
import { nearMissesIn } from "../fields/nearMisses.js";
import { Preview, usePreview } from "../preview/Preview.jsx";
import { call, useAnswer } from "../server.js";
import { Icon, Quoted, Segments } from "../ui.jsx";
import { Place } from "../variables/catalog.js";
import { Changes, readably } from "./Changes.tsx";
import { Chrome } from "./Chrome.jsx";
import { hasDigest } from "./Content.jsx";

const TONES = { current: "good", stale: "warn", missing: "quiet" };

export function TranslatePage({ draft }) {
  const document = useDraft(draft);
  const locale = spelled(document, boot.translating) ?? boot.translating;
  const [confirmed, setConfirmed] = useState(0);
  const answer = useAnswer(boot.urls.units, { document, locale }, [document, draft.saved, confirmed]);
  const units = useRef([]);
  if (answer?.ok) units.current = answer.body.units;
  async function confirm(unit) {
    if (await draft.save()) await call("POST", boot.urls.confirm, { locale, unit: unit.name, source: unit.source });
    setConfirmed((count) => count + 1);
  }
  const channels = sourceChannels(document);
  const [wanted, setWanted] = useState({ channel: "email", digest: "false" });
  const shown = channels.includes(wanted.channel) ? wanted.channel : channels[0];
  const canDigest = hasDigest(document, shown, sourceLocale(document));
  const digestCount = canDigest && wanted.digest === "true" ? 2 : undefined;
  const preview = usePreview(document, shown, locale, digestCount);
  const chooser = (name, label, value, options) => (
    <Segments label={label} value={value} options={options} onChange={(to) => setWanted({ ...wanted, [name]: to })} />
  );
  const controls = (
    <>
      {channels.length > 1 &&
        chooser("channel", "Channel", shown, Object.fromEntries(channels.map((each) => [each, channelName(each)])))}
      {canDigest && chooser("digest", "Message", wanted.digest, { false: "Single message", true: "Digest" })}
    </>
  );
  return (
    <>
      <Chrome draft={draft} channel={shown} locale={locale} digestCount={digestCount} />
      {channels.map((channel) => (
        <section key={channel} class="card flush sheet" aria-label={channelName(channel)}>
          <div class="sides">
            <h2>
              <Icon name={CHANNEL_ICONS[channel]} /> {channelName(channel)}{" "}
              <span class="muted">in {languageName(sourceLocale(document))}</span>
            </h2>
            <h2>{languageName(locale)}</h2>
          </div>
          {units.current
            .filter((unit) => unit.path[0] === channel)
            .map((unit) => (
              <Unit
                key={unit.name}
                draft={draft}
                locale={locale}
                unit={unit}
                nearMisses={preview.nearMisses}
                onConfirm={() => confirm(unit)}
              />
            ))}
        </section>
      ))}
      <Preview {...preview} channel={shown} controls={controls} />
    </>
  );
}

/** A channel or digest cannot be half there, so what the translation lacks starts as a copy of the source. */
function translated(document, locale, path, text) {
  const source = sourceContent(document);
  let content = document.content[locale] ?? {};
  for (const parent of [path.slice(0, 1), path.slice(0, -1)]) {
    if (!valueAt(content, parent)) content = withValue(content, parent, toTranslate(valueAt(source, parent)));
  }
  return withValue(document, ["content", locale], withValue(content, path, text));
}

function Unit({ draft, locale, unit, nearMisses, onConfirm }) {
  const { path, state, lost, invented, problem } = unit;
  const [channel, field, digest] = [path[0], path.at(-1), path.length > 2];
  const [source, own] = [sourceContent(draft.document), draft.document.content[locale]];
  const formatIn = (content) => (channel === "email" ? ((content?.email ?? source.email).format ?? "html") : undefined);
  const label = digest ? `Digest ${fieldName(field).toLowerCase()}` : fieldName(field);
  // The first keystroke makes the translation current, but the translator still needs to see what changed.
  const madeFrom = useRef();
  madeFrom.current = unit.made_from ?? madeFrom.current;
  const parent = valueAt(own, path.slice(0, -1));
  const badge = <span class={`badge ${TONES[state]}`}>{boot.words.states[state]}</span>;
  return (
    <Place.Provider value={{ draft, locale, digest }}>
      <div class="sides">
        <div class="stack tight">
          <PartField readOnly field={field} label={label} format={formatIn(source)} value={valueAt(source, path)} />
          {madeFrom.current != null && (
            <div class="field">
              <small>What changed since it was translated</small>
              <Changes showsRemoved {...readably(madeFrom.current, unit.source)} />
            </div>
          )}
        </div>
        <div class="stack tight">
          <PartField
            field={field}
            label={`${label} in ${languageName(locale)}`}
            aside={badge}
            format={formatIn(own)}
            value={parent ? parent[field] : valueAt(source, path)}
            problems={[
              ...(problem ? [problem] : []),
              ...nearMissesIn(draft, nearMisses, channel, path.slice(1).join(" ")),
            ]}
            onChange={(text) => draft.replace(translated(draft.document, locale, path, text))}
          />
          {invented.map((name) => (
            <p class="remark bad">
              <Quoted text={`The source has no \`${name}\`. Check its spelling.`} />
            </p>
          ))}
          {lost.map((name) => (
            <p class="remark warn">
              <Quoted text={`The source uses \`${name}\`, and this translation does not.`} />
            </p>
          ))}
          {state !== "current" && parent?.[field] && (
            <div class="row end">
              <button type="button" class="tool worded outlined" onClick={onConfirm}>
                <Icon name="check" /> {state === "stale" ? "Still right" : "Same in both languages"}
              </button>
            </div>
          )}
        </div>
      </div>
    </Place.Provider>
  );
}
