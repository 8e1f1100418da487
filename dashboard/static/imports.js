// Refuses a file that is too large before it travels, and says that a long upload is under way.
const form = document.getElementById("upload");
const file = form.elements.file;
const status = form.querySelector("[role=status]");

file.addEventListener("change", () => {
  const { megabytes } = file.dataset;
  const tooLarge = file.files[0]?.size > megabytes * 2 ** 20;
  file.setCustomValidity(tooLarge ? `The file is over the limit of ${megabytes} MB. Split it.` : "");
  if (tooLarge) file.reportValidity();
});
form.addEventListener("submit", () => (status.textContent = "Uploading and reading the file…"));
addEventListener("pageshow", () => (status.textContent = ""));
