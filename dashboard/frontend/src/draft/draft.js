import { useLayoutEffect, useState } from "preact/hooks";
import { boot } from "../boot.js";
import { call } from "../server.js";
import { merge } from "./merge.js";
import { same, valueAt, withValue } from "./paths.js";

const PAUSE = 700;
const RETRY = 4000;
const BACKUP = `zvonek:draft:${boot.me}:${boot.key}`;

/**
 * The document being edited. It saves itself, and until the server has it a copy stays in this browser.
 * `state` is saved, saving, conflict, logged-out, offline or refused.
 */
export class Draft {
  state = "saved";
  /** What the server last said of the draft: `document`, `revision`, `languages`, `is_live`. */
  saved = boot.draft;
  document = boot.draft.document;
  onChange = () => {};
  #timer;
  #sent;
  #saving;

  constructor() {
    this.#recover();
    addEventListener("beforeunload", (event) => this.state !== "saved" && event.preventDefault());
    addEventListener("focus", () => ["logged-out", "offline"].includes(this.state) && this.save());
  }

  get = (path) => valueAt(this.document, path);
  set = (path, value) => this.replace(withValue(this.document, path, value));

  replace(document) {
    this.document = document;
    this.#saveIn(PAUSE);
    this.#become(["saved", "refused"].includes(this.state) ? "saving" : this.state);
  }

  /** Saves now, one request at a time, and tells whether the server has everything. */
  async save() {
    clearTimeout(this.#timer);
    await (this.#saving ??= this.#saveAll().finally(() => (this.#saving = null)));
    return this.state === "saved";
  }

  /** `keepsMine` has one answer for each clash. */
  resolve(keepsMine) {
    const { clashes, merged, theirs } = this.conflict;
    const take = (document, clash, index) =>
      keepsMine[index] ? document : withValue(document, clash.path, clash.theirs);
    Object.assign(this, { saved: theirs, state: "saving", conflict: null });
    this.replace(clashes.reduce(take, merged));
  }

  async #saveAll() {
    while (!same(this.document, this.saved.document)) {
      const document = this.document;
      const { ok, status, body } = await call("PUT", boot.urls.draft, { document, revision: this.saved.revision });
      if (ok) this.saved = { ...body, document };
      else if (status !== 409) return this.#failed(status, body.message, document);
      else if (!this.#join(body.detail)) return this.#become("conflict");
      this.#sent = null;
    }
    this.#become("saved");
  }

  #join(theirs) {
    const { merged, clashes } = merge(this.saved.document, this.document, theirs.document, this.#sent);
    this.conflict = clashes.length ? { clashes, merged, theirs } : null;
    if (!this.conflict) Object.assign(this, { saved: theirs, document: merged });
    this.onChange();
    return !this.conflict;
  }

  #failed(status, message, document) {
    this.problem = message;
    if (status > 401 && status < 500) return this.#become("refused");
    if (status !== 401) this.#sent = document;
    this.#saveIn(RETRY);
    this.#become(status === 401 ? "logged-out" : "offline");
  }

  #saveIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), delay);
  }

  #become(state) {
    this.state = state;
    try {
      if (state === "saved") localStorage.removeItem(BACKUP);
      else localStorage.setItem(BACKUP, JSON.stringify({ saved: this.saved, document: this.document }));
    } catch {
      // The browser's storage is full. The page still asks before it is left.
    }
    this.onChange();
  }

  #recover() {
    const backup = JSON.parse(localStorage.getItem(BACKUP));
    if (!backup) return;
    this.recovered = !same(backup.document, this.document);
    if (!this.recovered) return localStorage.removeItem(BACKUP);
    Object.assign(this, backup, { state: "saving" });
    this.#saveIn(0);
  }

  /** Gives up what the server refuses to save. */
  discard = () => this.replace(this.saved.document);
}

export function useDraft(draft) {
  const [, redraw] = useState();
  useLayoutEffect(() => void (draft.onChange = () => redraw({})), []);
  return draft.document;
}
