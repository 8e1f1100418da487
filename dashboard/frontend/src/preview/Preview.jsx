import { useRef, useState } from "preact/hooks";
import { boot } from "../boot.js";
import { useAnswer } from "../server.js";
import { Icon, Quoted, Segments } from "../ui.jsx";
import { Chat } from "./Chat.tsx";
import { MailFrame } from "./MailFrame.jsx";

const VIEWS = { desktop: "Desktop", phone: "Phone", text: "Text" };
const WIDTHS = { desktop: 640, phone: 360 };

/** `{shown, nearMisses, problems, failure}`. While the draft is broken, `shown` stays what last rendered in this place. */
export function usePreview(document, channel, locale, digestCount, brand) {
  const asked = { document, channel, locale, brand, digest_count: digestCount, event_paths: boot.event_paths };
  const answer = useAnswer(boot.urls.preview, asked, [document, channel, locale, digestCount, brand]);
  const last = useRef({});
  const placeOf = (each) => [each.channel, each.locale, Boolean(each.digest_count)].join();
  if (answer?.ok && answer.body.fields) last.current[placeOf(answer.asked)] = answer.body;
  const isHere = answer?.asked.channel === channel && answer.asked.locale === locale;
  return {
    shown: last.current[placeOf(asked)],
    nearMisses: (answer?.asked.locale === locale && answer.body.near_misses) || [],
    problems: (isHere && answer.body.problems) || [],
    failure: answer && !answer.ok ? answer.body.message : null,
  };
}

export function Preview({ channel, shown, nearMisses, problems, failure, controls, onSample }) {
  const [view, setView] = useState("desktop");
  const trouble = failure ?? problems[0]?.text;
  const Picture = { email: Email, sms: Sms, push: Push, inapp: InApp, chat: Chat }[channel];
  return (
    <section class="preview" aria-label="Preview">
      <div class="row between bar">
        <h2>Preview</h2>
        <div class="row">
          {controls}
          {channel === "email" && <Segments label="View" value={view} options={VIEWS} onChange={setView} />}
        </div>
      </div>
      {trouble && (
        <p class="remark bad">
          <strong>{shown ? "Not up to date." : "No preview."}</strong> <Quoted text={trouble} />{" "}
          {onSample && /missing/.test(trouble) && !nearMisses.length && (
            <button type="button" onClick={onSample}>
              Open the sample data
            </button>
          )}
        </p>
      )}
      {shown?.warnings.map((text) => (
        <p class="remark warn">
          <Quoted text={text} />
        </p>
      ))}
      <div class={`stage ${trouble ? "behind" : ""}`}>{shown && <Picture {...shown} view={view} />}</div>
    </section>
  );
}

function Email({ fields, sender, view }) {
  return (
    <div class={`mail-app ${view}`}>
      <div class="inbox-line" role="group" aria-label="In the inbox">
        <span class="avatar" aria-hidden="true">
          {[...sender][0]}
        </span>
        <div dir="auto">
          <p class="clip muted small">{sender}</p>
          <p class="clip" dir="auto">
            <strong>{fields.subject || "(no subject)"}</strong>
            <span class="muted"> – {fields.preheader || fields.text.slice(0, 140)}</span>
          </p>
        </div>
      </div>
      {view === "text" ? (
        <pre tabindex="0" dir="auto">
          {fields.text}
        </pre>
      ) : (
        <MailFrame html={fields.html} width={WIDTHS[view]} />
      )}
    </div>
  );
}

const countOf = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

function Sms({ fields, sms }) {
  const signs = [...fields.body.slice(0, 5000)];
  return (
    <>
      <div class="handset">
        <p class="muted small">Text message · now</p>
        <p class="sms" dir="auto">
          {signs.map((sign) => (sms.costly.includes(sign) ? <mark>{sign}</mark> : sign))}
        </p>
      </div>
      <p class="cost">
        <span class={`badge ${sms.segments > 1 ? "warn" : "good"}`}>{countOf(sms.segments, "segment")}</span>{" "}
        {countOf([...fields.body].length, "character")}.{" "}
        {sms.costly.length > 0 &&
          (sms.encoding === "UCS-2"
            ? "The marked ones cut each segment from 160 characters to 70."
            : "The marked ones count twice.")}
      </p>
    </>
  );
}

const Notice = ({ fields, children }) => (
  <div class="notification" dir="auto">
    <span class="avatar">
      <Icon name="bell" />
    </span>
    <div>
      <strong>{fields.title || "(no title)"}</strong>
      <p>{fields.body}</p>
      {children}
    </div>
  </div>
);

const Leads = ({ url }) => url && <p class="cost clip">Leads to {url}</p>;

const Push = ({ fields }) => (
  <>
    <div class="handset locked">
      <p class="clock" aria-hidden="true">
        9:41
      </p>
      <Notice fields={fields} />
    </div>
    <Leads url={fields.url} />
    {Object.entries(fields)
      .filter(([name]) => name.startsWith("data."))
      .map(([name, value]) => (
        <p class="cost clip">
          The app gets <code>{name.slice("data.".length)}</code>: {value || "(empty)"}
        </p>
      ))}
  </>
);

const InApp = ({ fields }) => (
  <>
    <div class="bell-panel">
      <p class="row between">
        <strong>Notifications</strong> <span class="badge wait">1 new</span>
      </p>
      <Notice fields={fields}>
        <small class="muted">just now</small>
      </Notice>
    </div>
    <Leads url={fields.url} />
  </>
);
