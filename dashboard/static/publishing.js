// The progress of a long check, live previews of unsaved forms, and forms that outlive an expired log-in.

async function followCheck(box) {
  const response = await fetch(box.dataset.check, { headers: { Accept: "application/json" } });
  if (!response.ok) throw new Error((await response.json()).message);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const { done, total, html } of lines.map((line) => JSON.parse(line))) {
      if (html) return void (box.innerHTML = html);
      Object.assign(box.querySelector("progress"), { max: total, value: done });
    }
  }
  throw new Error("The connection was lost.");
}

function showPreview(form) {
  // A new frame each time, so that previews do not pile up behind the Back button.
  const shown = document.querySelector("iframe[name=preview]");
  const fresh = shown.cloneNode();
  fresh.removeAttribute("src");
  shown.replaceWith(fresh);
  Object.assign(form, { action: form.dataset.previews, target: "preview" });
  form.submit();
  form.removeAttribute("action");
  form.removeAttribute("target");
}

function keepTyped(form) {
  const slot = `typed:${location.pathname}`;
  const boxes = [...form.elements].filter((each) => each.name && !["hidden", "submit"].includes(each.type));
  const property = (box) => (box.type === "checkbox" ? "checked" : "value");
  const kept = JSON.parse(sessionStorage.getItem(slot));
  sessionStorage.removeItem(slot);
  if (kept?.seen === form.elements.seen.value) {
    for (const box of boxes) if (box.name in kept.values) box[property(box)] = kept.values[box.name];
  }
  form.addEventListener("submit", () => {
    const values = Object.fromEntries(boxes.map((box) => [box.name, box[property(box)]]));
    sessionStorage.setItem(slot, JSON.stringify({ seen: form.elements.seen.value, values }));
  });
  return Boolean(kept);
}

// Once something is saved, no form needs its copy.
if (document.querySelector(".notice.good")) {
  for (const slot of Object.keys(sessionStorage)) if (slot.startsWith("typed:")) sessionStorage.removeItem(slot);
}

for (const box of document.querySelectorAll("[data-check]")) {
  followCheck(box).catch((error) => {
    box.querySelector("h2").textContent = `The check did not finish. ${error.message} Reload the page to try again.`;
    box.querySelector("progress").remove();
  });
}

for (const form of document.querySelectorAll("[data-keeps]")) {
  const wasKept = keepTyped(form);
  if (!form.dataset.previews) continue;
  if (wasKept) showPreview(form);
  let timer;
  form.addEventListener("submit", () => clearTimeout(timer));
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(showPreview, 400, form);
  });
}

// A second click during a long check would publish twice.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button?.ariaBusy) event.preventDefault();
  else if (button?.dataset.busy) Object.assign(button, { ariaBusy: "true", textContent: button.dataset.busy });
});
