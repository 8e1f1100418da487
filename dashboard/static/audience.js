// A refused form comes back with its dialog open, holding what was typed.
document.querySelector("[data-reopens]")?.closest("dialog").showModal();

// A broadcast's data is too long for an address, so its preview is posted into the frame.
document.querySelector("form[data-previews]")?.submit();

// Whoever gives a time means that time.
document.querySelector("[name=time]")?.addEventListener("input", ({ target }) => {
  if (target.value) target.form.elements.when.value = "later";
});
