// The edits to a result in the app. Each is sent at once, and this tab holds it until it has arrived.

import { csvOf } from "../../page/script/csv.js";
import { downloadFile, makeButton } from "../../page/script/dom.js";
import { notify } from "../../page/script/notices.js";
import { anchored, describeLost, Placer } from "../../page/script/placing.js";
import { KEY } from "../../page/script/rows.js";
import { ask, storedList } from "./server.js";

const CHECK_MILLISECONDS = 2000;

export class ServerStore {
  #pending;
  #syncing = Promise.resolve(true);
  #isQueued = false;
  #hasFailed = false;

  /** `savedStatus` is what to say when the server has every edit. */
  constructor(editor, id, revision, savedStatus) {
    Object.assign(this, { editor, revision, savedStatus });
    this.path = `results/${id}`;
    this.stored = storedList("sessionStorage", `hgf-pending:${id}`);
    this.#pending = this.stored.read();
    this.#replayPending();
    const timer = setInterval(() => this.sync(), CHECK_MILLISECONDS);
    editor.signal.addEventListener("abort", () => clearInterval(timer));
    if (this.hasUnsaved) this.sync();
  }

  get hasUnsaved() {
    return this.#pending.length > 0;
  }

  get status() {
    if (!this.hasUnsaved) return this.savedStatus;
    return this.#hasFailed ? "Not saved" : "Saving…";
  }

  /** Call it before the change is made, while its turns still have their old words. */
  keep(change) {
    this.#pending.push(anchored(this.editor.result, change));
    this.stored.write(this.#pending);
    this.sync();
  }

  /** Send our edits and take others'. Gives whether that worked. Only one runs at a time. */
  sync() {
    if (!this.#isQueued) {
      this.#isQueued = true;
      this.#syncing = this.#syncing.then(() => this.#syncNow());
    }
    return this.#syncing;
  }

  async #syncNow() {
    this.#isQueued = false;
    const { editor } = this;
    let problem = "";
    try {
      if (!this.hasUnsaved && (await this.#ask("GET", "/revision")) !== this.revision) {
        await this.#pull();
      }
      while (this.hasUnsaved) await this.#push();
    } catch (error) {
      problem = error.message;
    }
    if (editor.signal.aborted) return false;
    // One failed check is no reason for alarm, unless an edit is waiting.
    const warns = problem && (this.#hasFailed || this.hasUnsaved);
    this.#hasFailed = Boolean(problem);
    const advice = "Your edits are safe in this tab, which keeps trying to save them.";
    const name = `${editor.settings.name}.csv`;
    const rescue = makeButton("Save as CSV", () => downloadFile(name, csvOf(editor.result.rows)));
    notify("server", warns ? `${problem} ${advice}` : "", rescue);
    editor.emit("status");
    return !problem;
  }

  async #push() {
    const sent = this.#pending.length;
    const body = JSON.stringify({ revision: this.revision, rows: this.editor.result.rows });
    const headers = { "Content-Type": "application/json" };
    try {
      this.revision = await this.#ask("PUT", "", { body, headers });
    } catch (error) {
      if (error.status !== 409) throw error;
      return this.#pull();
    }
    this.#pending.splice(0, sent);
    this.stored.write(this.#pending);
  }

  /** Another tab or program has changed the result, so our edits are made again on top of that. */
  async #pull() {
    const { editor } = this;
    const { revision, rows } = await this.#ask("GET", "");
    const keys = () => String(editor.result.rows.map((row) => row[KEY]));
    const oldKeys = keys();
    this.revision = revision;
    editor.result.replaceRows(rows);
    this.#replayPending();
    if (keys() !== oldKeys) editor.forgetHistory(); // Undo might now reach the wrong turn.
    editor.refresh();
  }

  #replayPending() {
    const { result } = this.editor;
    const placer = new Placer(result);
    const lost = this.#pending.flatMap((change) => placer.apply({ change }, true));
    // An edit that arrived, though its answer did not, finds its turn changed already.
    const missing = lost.filter((step) => !result.holds(step));
    if (missing.some((step) => step.anchor)) {
      notify("lost", `The result was changed elsewhere, and ${describeLost(missing)}`);
    }
  }

  #ask(method, path, options) {
    return ask(method, this.path + path, { signal: this.editor.signal, ...options });
  }
}
