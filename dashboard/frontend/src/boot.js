/** What the server put into the page: the draft, the addresses to call, and what the pickers offer. */
export const boot = JSON.parse(document.getElementById("editor-data").textContent);
