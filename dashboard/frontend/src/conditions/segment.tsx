// A segment's form: the builder in place of a hidden field, and the count of those who fit beside it.
import { render } from "preact";
import { ConditionBuilder } from "./ConditionBuilder.tsx";
import { SegmentCount } from "./SegmentCount.tsx";
import type { Condition } from "./types.ts";

const builder = document.querySelector<HTMLElement>("[data-builder]");
const counter = document.querySelector<HTMLElement>("[data-count]");
const input = document.querySelector<HTMLInputElement>("input[name=where]");
const csrf = document.querySelector<HTMLInputElement>("input[name=csrf_token]")?.value ?? "";

function draw(condition: Condition = []) {
  if (!builder || !counter || !input) return;
  input.value = JSON.stringify(condition);
  const fieldsUrl = builder.dataset.builder ?? "";
  render(<ConditionBuilder lead="Everybody whose" fieldsUrl={fieldsUrl} value={condition} onChange={draw} />, builder);
  render(<SegmentCount condition={condition} urls={counter.dataset} csrf={csrf} />, counter);
}

draw(JSON.parse(input?.value || "[]") as Condition);

// "Send a broadcast" would go to the saved segment, and not to the one that is counted here.
let saved = input?.value;
addEventListener("submit", () => (saved = input?.value));
addEventListener("beforeunload", (event) => input?.value !== saved && event.preventDefault());
