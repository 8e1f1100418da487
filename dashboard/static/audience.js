// Whoever gives a time means that time.
document.querySelector("[name=time]")?.addEventListener("input", ({ target }) => {
  if (target.value && target.form.elements.when.value === "now") target.form.elements.when.value = "later";
});
