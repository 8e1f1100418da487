import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { boot } from "../boot.js";
import { Dialog, Field, Input, Segments, Select } from "../ui.jsx";

export type Choices = {
  verified: { id: string; owner: string; label: string }[];
  awaiting_code: string | null;
  address_kind: string;
  noun: string | null;
  device_kinds: { name: string; label: string; field: string }[];
  only_captures: boolean;
};
type Props = {
  choices: Choices;
  ask: (method: string, body: object) => Promise<Choices | undefined>;
  onClose: () => void;
  children: ComponentChildren;
};
type PushScript = { zvonekPush: { subscribe(options: { worker: string }): Promise<object | null> } };

const { urls } = boot as { urls: { push_script: string; push_worker: string } };

const MOST_SEGMENTS = 2;
const DEVICES: Record<string, string> = { webpush: "This browser", fcm: "A phone with our app" };
/** By the kind of address, or the field of a device's registration. */
const QUESTIONS: Record<string, { label: string; hint: string }> = {
  phone: { label: "Phone number", hint: "With its country code, such as +420 601 123 456." },
  inbox: {
    label: "Your id in your app",
    hint: "The id by which your app names you as a recipient. If Zvonek knows it, the code appears under the app's bell.",
  },
  token: { label: "FCM token", hint: "Your app's developer can read it from the app on your phone." },
  url: {
    label: "Webhook URL",
    hint: "An incoming webhook to a channel that you can read. Only its host is shown again.",
  },
};

/** Subscribes with the script that apps use for their own pages. */
async function thisBrowser(): Promise<object> {
  await new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src: urls.push_script, onload, onerror })),
  );
  const device = await (window as unknown as PushScript).zvonekPush.subscribe({ worker: urls.push_worker });
  if (!device) throw new Error("Notifications were not allowed.");
  return device;
}

/** Verifies a phone, device or inbox of one's own: a code goes there, and is typed in here. */
export function NewDestination({ choices, ask, onClose, children }: Props) {
  const [kind, setKind] = useState(choices.device_kinds[0]?.name);
  const field = choices.device_kinds.find((each) => each.name === kind)?.field;
  const [address, setAddress] = useState("");
  const [code, setCode] = useState("");
  const [needsCode, setNeedsCode] = useState(Boolean(choices.awaiting_code));
  const [state, setState] = useState<"busy" | "no-push">();

  async function sendCode() {
    const device =
      kind === "webpush" ? await thisBrowser() : field ? { provider: kind, [field]: address.trim() } : null;
    setCode("");
    setNeedsCode(Boolean(await ask("POST", device ? { device } : { address })));
  }
  async function submit() {
    if (state === "busy") return;
    setState("busy");
    try {
      if (!needsCode) await sendCode();
      else if (await ask("PUT", { code })) onClose();
      setState(undefined);
    } catch {
      setState("no-push");
    }
  }
  const question = QUESTIONS[field ?? choices.address_kind];
  const kinds = Object.fromEntries(choices.device_kinds.map(({ name, label }) => [name, DEVICES[name] ?? label]));
  return (
    <Dialog
      heading={`Add my ${choices.noun}`}
      submit={needsCode ? "Verify" : "Send a code"}
      onSubmit={submit}
      onClose={onClose}
      extra={
        needsCode && (
          <button type="button" class="plain" onClick={() => setNeedsCode(false)}>
            Start again
          </button>
        )
      }
    >
      {needsCode ? (
        <Field key="code" label="Code" hint={`Look for it in: ${choices.awaiting_code}. It is valid for 10 minutes.`}>
          <Input required inputmode="numeric" autocomplete="one-time-code" value={code} onChange={setCode} />
        </Field>
      ) : (
        <>
          <p class="muted">A code is sent there first, to prove that it is yours.</p>
          {choices.device_kinds.length > MOST_SEGMENTS ? (
            <Field label="Service">
              <Select value={kind} options={kinds} onChange={setKind} />
            </Field>
          ) : (
            choices.device_kinds.length > 1 && (
              <Segments label="Kind of device" value={kind} options={kinds} onChange={setKind} />
            )
          )}
          {question ? (
            <Field {...question}>
              <Input required autocomplete="off" value={address} onChange={setAddress} />
            </Field>
          ) : (
            <p>This browser will ask whether Zvonek may show notifications.</p>
          )}
        </>
      )}
      {state === "no-push" && (
        <p role="status" class="notice bad">
          This browser did not subscribe. It needs an https:// address, and your permission for notifications.
        </p>
      )}
      {children}
    </Dialog>
  );
}
