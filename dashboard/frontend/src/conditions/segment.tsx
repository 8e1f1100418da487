// A segment's form: the builder in place of a hidden field, and the count of those who fit beside it.
import { render } from "preact";
import { useState } from "preact/hooks";
import { ConditionBuilder } from "./ConditionBuilder.tsx";
import type { Condition } from "./types.ts";

function SegmentField({ input, fieldsUrl }: { input: HTMLInputElement; fieldsUrl: string }) {
  const [condition, setCondition] = useState(() => JSON.parse(input.value || "[]") as Condition);
  function change(changed: Condition = []) {
    input.value = JSON.stringify(changed);
    setCondition(changed);
  }
  return <ConditionBuilder lead="Everybody whose" fieldsUrl={fieldsUrl} value={condition} onChange={change} />;
}

const place = document.querySelector<HTMLElement>("[data-builder]");
const input = document.querySelector<HTMLInputElement>("input[name=where]");
if (place && input) render(<SegmentField input={input} fieldsUrl={place.dataset.builder ?? ""} />, place);
