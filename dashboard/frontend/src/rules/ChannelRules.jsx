import { boot } from "../boot.js";
import { ConditionBuilder } from "../conditions/ConditionBuilder.tsx";
import { CHANNEL_ICONS, channelName, rulesOf, sourceChannels } from "../draft/document.js";
import { withValue } from "../draft/paths.js";
import { Choice, Field, Icon, IconButton, Input, Select } from "../ui.jsx";
import { Duration } from "./Duration.jsx";
import { capital } from "./sentence.js";

const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const DAYS = { "": "Every day", ...Object.fromEntries(WEEKDAYS.map((day) => [day, capital(day)])) };
const DIGESTS = { "": "No, send each one", window: "Yes, collect for a while", at: "Yes, send at a set time" };
const SCHEDULES = { window: { window: "5m" }, at: { at: "08:00" } };
const ROUTINGS = { all: "Every channel", first: "Only the first channel that reaches the person" };

export function ChannelRules({ draft }) {
  const rules = rulesOf(draft.document);
  const unused = sourceChannels(draft.document).filter((channel) => !rules.some((rule) => rule.channel === channel));
  const setRules = (changed) => draft.set(["channels"], changed);
  const raise = (index) => setRules(rules.toSpliced(index - 1, 2, rules[index], rules[index - 1]));
  return (
    <>
      {rules.length > 1 && (
        <Field label="Send on">
          <Select
            value={draft.document.routing ?? "all"}
            options={ROUTINGS}
            onChange={(value) => draft.set(["routing"], value)}
          />
        </Field>
      )}
      {rules.map((rule, index) => (
        <div key={rule.channel} class="rule stack" role="group" aria-label={`${channelName(rule.channel)} rules`}>
          <div class="row">
            <h3 class="spread">
              <Icon name={CHANNEL_ICONS[rule.channel]} /> {channelName(rule.channel)}
            </h3>
            {index > 0 && (
              <button type="button" class="tool worded" onClick={() => raise(index)}>
                Move up
              </button>
            )}
            {rules.length > 1 && (
              <IconButton
                icon="x"
                label="Switch off, keeping its text"
                onClick={() => setRules(rules.toSpliced(index, 1))}
              />
            )}
          </div>
          <ChannelRule
            rule={rule}
            hasInbox={rule.channel !== "inapp" && rules.some((each) => each.channel === "inapp")}
            fields={Object.keys(draft.document.sample ?? {})}
            set={(path, value) => setRules(withValue(rules, [index, ...path], value || undefined))}
          />
        </div>
      ))}
      {unused.map((channel) => (
        <p key={channel} class="rule row between">
          {channelName(channel)} is written but switched off.
          <button type="button" onClick={() => setRules([...rules, { channel }])}>
            Switch on
          </button>
        </p>
      ))}
    </>
  );
}

function ChannelRule({ rule, hasInbox, fields, set }) {
  const { digest } = rule;
  const kind = digest ? (digest.at ? "at" : "window") : "";
  const schedule = (kind) => kind && { ...SCHEDULES[kind], ...(digest?.group_by && { group_by: digest.group_by }) };
  const at = (name) => ({ value: digest[name], onChange: (value) => set(["digest", name], value) });
  const groups = Object.fromEntries([...fields, digest?.group_by].filter(Boolean).map((name) => [name, name]));
  return (
    <>
      <div class="pairs">
        <Duration label="Wait first" placeholder="0" value={rule.after} onChange={(value) => set(["after"], value)} />
        <Field label="Combine into a digest">
          <Select value={kind} options={DIGESTS} onChange={(kind) => set(["digest"], schedule(kind))} />
        </Field>
        {kind === "window" && (
          <>
            <Duration label="Collect for" required {...at("window")} />
            <Duration label="Extend with each event, up to" placeholder="No" {...at("max_window")} />
          </>
        )}
        {kind === "at" && (
          <>
            <Field label="At, in the recipient's time">
              <Input type="time" value={digest.at} onChange={(value) => value && set(["digest", "at"], value)} />
            </Field>
            <Field label="On">
              <Select options={DAYS} {...at("weekday")} />
            </Field>
          </>
        )}
        {digest && (
          <Field label="One digest for each">
            <Select options={{ "": "Person", ...groups }} {...at("group_by")} />
          </Field>
        )}
      </div>
      {digest && (
        <Choice
          label="Send the first event at once"
          checked={digest.first_at_once}
          onChange={at("first_at_once").onChange}
        />
      )}
      {(hasInbox || rule.unless_read) && (
        <Choice
          label="Skip it once the in-app item is read"
          checked={rule.unless_read}
          onChange={(on) => set(["unless_read"], on)}
        />
      )}
      <ConditionBuilder
        lead="Only if"
        fieldsUrl={boot.urls.condition_fields}
        value={rule.if}
        onChange={(condition) => set(["if"], condition)}
      />
    </>
  );
}
