// The edits to a page that is a file. The browser keeps them, for every tab, until a file does.
//
// Each change has a storage key of its own, so that no tab can write over another's.

import { makeButton } from "./dom.js";
import { notify } from "./notices.js";
import { anchored, describeLost, fingerprint, Placer } from "./placing.js";

export class BrowserStore {
  // Edits belong to this one file: two people may each label a copy of it.
  #prefix = `hgf:${fingerprint(location.pathname)}:`;
  #entries = new Map(); // Those that the page shows, by storage key
  #isRefused = false;
  #lastTime = 0;

  /** `edition` tells this page from an earlier one in the same place. */
  constructor(editor, edition) {
    this.editor = editor;
    this.edition = edition;
    this.placer = new Placer(editor.result);
    this.#withStorage(() => this.#restore());
    addEventListener("storage", (event) => this.#takeFromOtherTab(event));
  }

  get hasUnsaved() {
    return [...this.#entries.values()].some((entry) => !entry.isSaved);
  }

  get status() {
    if (!this.hasUnsaved) return this.#entries.size ? "Saved to your downloads" : "";
    return this.#isRefused ? "Not saved" : "Kept only in this browser";
  }

  /** Call it before the change is made, while its turns still have their old words. */
  keep(change) {
    const { result, settings } = this.editor;
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    const key = `${this.#prefix}${this.#lastTime}:${Math.random().toString(36).slice(2, 8)}`;
    this.#write(key, {
      change: anchored(result, change),
      edition: this.edition,
      name: settings.name,
    });
  }

  markSaved() {
    for (const [key, entry] of this.#entries) {
      if (!entry.isSaved) this.#write(key, { ...entry, isSaved: true });
    }
    this.editor.emit("status");
  }

  forgetAll() {
    if (!confirm("Go back to what this file holds? Edits that are not in a file will be lost.")) {
      return;
    }
    this.#withStorage(() => this.#remove(this.#storedKeys()));
    this.#entries.clear();
    location.reload();
  }

  #restore() {
    const { result } = this.editor;
    const keys = this.#storedKeys();
    if (!keys.length) return;
    const inFile = JSON.stringify(result.rows);
    const lost = new Map();
    for (const key of keys) {
      const entry = JSON.parse(localStorage.getItem(key));
      const steps = this.#replay(key, entry);
      if (steps.length && !entry.isSaved) lost.set(key, steps);
    }
    if (lost.size) {
      this.#reportLost(lost);
    } else if (JSON.stringify(result.rows) === inFile) {
      this.#remove(keys);
      this.#entries.clear();
    }
  }

  /** Gives the steps that found no turn. */
  #replay(key, entry) {
    const { result, settings } = this.editor;
    this.#lastTime = Math.max(this.#lastTime, Number(key.split(":")[2]));
    let lost = [];
    if (entry.edition === this.edition) {
      result.apply(entry.change);
      this.placer.forgetWords();
    } else {
      lost = this.placer.apply(entry, entry.name === settings.name);
    }
    if (lost.length < entry.change.length) this.#entries.set(key, entry);
    return lost;
  }

  #reportLost(lost) {
    const discard = makeButton("Discard them", () => {
      for (const [key, gone] of lost) {
        const entry = this.#entries.get(key);
        const change = entry?.change.filter((step) => !gone.includes(step));
        if (entry) this.#write(key, { ...entry, change });
        else this.#remove([key]);
      }
      notify("lost");
    });
    const text = `This page was made again, and ${describeLost([...lost.values()].flat())}`;
    notify("lost", text, discard);
  }

  #takeFromOtherTab({ key, newValue }) {
    if (!(key?.startsWith(this.#prefix) && newValue)) return;
    const entry = JSON.parse(newValue);
    if (this.#entries.has(key)) {
      this.#entries.set(key, entry);
      this.editor.emit("status");
    } else {
      this.placer.forgetWords();
      this.#replay(key, entry);
      this.editor.refresh();
    }
  }

  #storedKeys() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .sort();
  }

  #write(key, entry) {
    this.#entries.set(key, entry);
    this.#withStorage(() => localStorage.setItem(key, JSON.stringify(entry)));
  }

  #remove(keys) {
    for (const key of keys) localStorage.removeItem(key);
  }

  #withStorage(action) {
    try {
      action();
    } catch {
      this.#isRefused = true;
      notify("storage", "This browser will not keep your edits. Save before you leave the page.");
    }
  }
}
