import { createPortal } from "preact";
import { useEffect, useState } from "preact/hooks";
import { boot } from "../boot.js";
import {
  CHANNELS,
  CHANNEL_ICONS,
  channelName,
  languageName,
  rulesOf,
  sourceChannels,
  sourceContent,
  sourceLocale,
  spelled,
  withChannel,
} from "../draft/document.js";
import { useDraft } from "../draft/draft.js";
import { BRANDS, DEFAULT_BRAND, HAS_BRANDS } from "../preview/brands.ts";
import { allToTranslate } from "../draft/toTranslate.ts";
import { Preview, usePreview } from "../preview/Preview.jsx";
import { Rules } from "../rules/Rules.jsx";
import { channelSentence } from "../rules/sentence.js";
import { Timeline } from "../timeline/Timeline.tsx";
import { Choice, Dialog, Field, Icon, Input, Segments, Select } from "../ui.jsx";
import { Place } from "../variables/catalog.js";
import { Chrome } from "./Chrome.jsx";
import { Content, hasDigest } from "./Content.jsx";
import { Sample } from "./Sample.jsx";

const DIGEST_SIZES = { 2: "2 items", 5: "5", 500: "500" };
const MOST_LANGUAGE_TABS = 4;

/** The open tabs, kept in the address so that a reload or a link lands on the same ones. */
function useTabs(document) {
  const [wanted, setWanted] = useState(() => Object.fromEntries(new URLSearchParams(location.search)));
  useEffect(
    () => history.replaceState(null, "", `${location.pathname}?${new URLSearchParams(wanted)}`.replace(/\?$/, "")),
    [wanted],
  );
  const channels = sourceChannels(document);
  const channel = [wanted.channel, "email", ...channels].find((each) => channels.includes(each));
  const locale = spelled(document, wanted.locale) ?? sourceLocale(document);
  const digest = Boolean(wanted.digest) && hasDigest(document, channel, locale);
  const go = (changes) =>
    setWanted(Object.fromEntries(Object.entries({ ...wanted, ...changes }).filter(([, value]) => value)));
  return [{ channel, locale, digest, panel: wanted.panel }, go];
}

export function EditPage({ draft }) {
  const current = useDraft(draft);
  const [{ channel, locale, digest, panel }, go] = useTabs(current);
  const [size, setSize] = useState("2");
  const digestCount = digest ? Number(size) : undefined;
  const [brand, setBrand] = useState();
  const preview = usePreview(current, channel, locale, digestCount, brand);
  const ownBrand = current.brand ?? DEFAULT_BRAND;
  const Panel = { rules: Rules, sample: Sample }[panel] ?? Content;
  return (
    <Place.Provider value={{ draft, locale, digest }}>
      {createPortal(channelSentence(current), document.getElementById("editor-lead"))}
      <Chrome draft={draft} channel={channel} locale={locale} digestCount={digestCount} brand={brand} />
      <div class="editor-tabs">
        <Tabs draft={draft} chosen={Panel === Content && panel !== "timeline" ? channel : panel} go={go} />
        <Languages draft={draft} locale={locale} go={go} />
      </div>
      {panel === "timeline" && <Timeline draft={draft} locale={locale} />}
      <div class="workbench" hidden={panel === "timeline"}>
        <Panel
          {...{ draft, channel, locale, digest }}
          problems={preview.problems}
          nearMisses={preview.nearMisses}
          onDigest={(digest) => go({ digest })}
        />
        <Preview
          {...preview}
          channel={channel}
          onSample={panel !== "sample" && (() => go({ panel: "sample" }))}
          controls={
            <>
              {HAS_BRANDS && (
                <Select
                  aria-label="Preview in the brand"
                  value={brand ?? ownBrand}
                  options={BRANDS}
                  onChange={(key) => setBrand(key === ownBrand ? undefined : key)}
                />
              )}
              {digest && <Segments label="Size of the digest" value={size} options={DIGEST_SIZES} onChange={setSize} />}
            </>
          }
        />
      </div>
    </Place.Provider>
  );
}

function Tabs({ draft, chosen, go }) {
  const [adding, setAdding] = useState();
  const written = sourceChannels(draft.document);
  const ordered = [...new Set([...rulesOf(draft.document).map((rule) => rule.channel), ...written])].filter((each) =>
    written.includes(each),
  );
  const spare = CHANNELS.filter((each) => !written.includes(each));
  const tab = (name, icon, text, changes) => (
    <button type="button" key={name} aria-current={chosen === name || undefined} onClick={() => go(changes)}>
      <Icon name={icon} /> {text}
    </button>
  );
  function add() {
    draft.replace(withChannel(draft.document, adding));
    go({ channel: adding, panel: "", locale: "" });
    setAdding(null);
  }
  return (
    <nav class="parts" aria-label="Parts of the template">
      {ordered.map((channel) => tab(channel, CHANNEL_ICONS[channel], channelName(channel), { channel, panel: "" }))}
      {spare.length > 0 && (
        <button type="button" aria-label="Add a channel" onClick={() => setAdding(spare[0])}>
          <Icon name="plus" /> Channel
        </button>
      )}
      <i />
      {tab("rules", "sliders-horizontal", "Rules", { panel: "rules" })}
      {tab("timeline", "git-branch", "Follow-ups", { panel: "timeline" })}
      {tab("sample", "braces", "Sample data", { panel: "sample" })}
      {adding && (
        <Dialog heading="Add a channel" submit="Add" onSubmit={add} onClose={() => setAdding(null)}>
          {spare.map((each) => (
            <Choice
              type="radio"
              name="channel"
              label={channelName(each)}
              checked={adding === each}
              onChange={() => setAdding(each)}
            />
          ))}
        </Dialog>
      )}
    </nav>
  );
}

function Languages({ draft, locale, go }) {
  const [adding, setAdding] = useState(false);
  const locales = [...new Set([sourceLocale(draft.document), ...Object.keys(draft.document.content)])];
  const needsWork = (each) => ({ stale: "out of date", missing: "not fully translated" })[draft.saved.languages[each]];
  const marked = (each) => (
    <>
      {needsWork(each) && <span class="dot warn" title={needsWork(each)} />}
      {languageName(each)}
    </>
  );
  const isShort = locales.length <= MOST_LANGUAGE_TABS;
  const listed = (each) => [languageName(each), needsWork(each)].filter(Boolean).join(": ");
  const options = Object.fromEntries(locales.map((each) => [each, isShort ? marked(each) : listed(each)]));
  const onChange = (locale) => go({ locale });
  function add(added) {
    if (!spelled(draft.document, added)) draft.set(["content", added], allToTranslate(sourceContent(draft.document)));
    go({ locale: added, panel: "" });
    setAdding(false);
  }
  return (
    <div class="row languages">
      {isShort ? (
        <Segments label="Language" value={locale} options={options} onChange={onChange} />
      ) : (
        <Select aria-label="Language" value={locale} options={options} onChange={onChange} />
      )}
      <button type="button" class="tool worded" aria-label="Add a language" onClick={() => setAdding(true)}>
        <Icon name="plus" /> Language
      </button>
      {adding && <LanguageDialog onAdd={add} onClose={() => setAdding(false)} />}
    </div>
  );
}

function LanguageDialog({ onAdd, onClose }) {
  const [locale, setLocale] = useState("");
  const [region, setRegion] = useState("");
  const languages = Object.entries(boot.languages).filter(([code]) => !code.includes("-"));
  return (
    <Dialog
      heading="Add a language"
      submit="Add"
      onSubmit={() => onAdd(region ? `${locale}-${region.toUpperCase()}` : locale)}
      onClose={onClose}
    >
      <p class="muted">It starts as a copy of the source, for you to translate.</p>
      <Field label="Language">
        <Select
          required
          value={locale}
          options={{ "": "Choose…", ...Object.fromEntries(languages) }}
          onChange={setLocale}
        />
      </Field>
      <Field label="Only for one country" hint="Optional. Two letters, such as BR for Brazil.">
        <Input pattern="[A-Za-z]{2}" value={region} onChange={setRegion} />
      </Field>
    </Dialog>
  );
}
