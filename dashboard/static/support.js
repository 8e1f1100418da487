// A dialog whose form was refused opens again, with the reason and all that was typed.
document.querySelector("dialog:has([data-refused])")?.showModal();

// <input type="checkbox" data-ticks="row"> ticks or clears every box of that name.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.ticks) return;
  for (const box of target.form.querySelectorAll(`[name="${target.dataset.ticks}"]`)) box.checked = target.checked;
});
