// The progress of a long check, and live previews of unsaved forms.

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
  const action = form.getAttribute("action");
  Object.assign(form, { action: form.dataset.previews, target: "preview" });
  // Without its stamp a preview is not taken for an attempt to save.
  form.elements._stamp.disabled = true;
  form.submit();
  form.elements._stamp.disabled = false;
  form.setAttribute("action", action);
  form.removeAttribute("target");
}

for (const box of document.querySelectorAll("[data-check]")) {
  followCheck(box).catch((error) => {
    box.querySelector("h2").textContent = `The check did not finish. ${error.message} Reload the page to try again.`;
    box.querySelector("progress").remove();
  });
}

for (const form of document.querySelectorAll("[data-previews]")) {
  if ("sentBack" in form.dataset) showPreview(form);
  let timer;
  form.addEventListener("submit", () => clearTimeout(timer));
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(showPreview, 400, form);
  });
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-share]")) target.form.querySelector("[data-tries]").textContent = `Try it on ${target.value}% first`;
});

// A second click during a long check would publish twice.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button?.ariaBusy) event.preventDefault();
  else if (button?.dataset.busy) Object.assign(button, { ariaBusy: "true", textContent: button.dataset.busy });
});
