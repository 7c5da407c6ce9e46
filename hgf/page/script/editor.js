// What all the views share: the result, the current turn, and what can be undone.
//
// Its events:
//   "change"    the rows have changed
//   "settled"   follows once that is on the screen, for the views that sum up every row
//   "select"    another turn is the current one
//   "filter"    other turns match
//   "status"    the store has something else to say

import { ResultDocument, reversedChange } from "./document.js";
import { byId } from "./dom.js";
import { fingerprint } from "./placing.js";
import { dialogueOf, KEY, shownLabel, speakerOf } from "./rows.js";
import { clock } from "./wording.js";

export class Editor {
  // showEditor adds these parts.
  store = null;
  player = null;
  filter = null;
  list = null;
  isTyping = () => false;

  undoable = [];
  redoable = [];
  #closing = new AbortController();
  #events = new EventTarget();
  #isSettling = false;

  /** hgf/page/render.py makes the `settings`. */
  constructor(rows, settings) {
    this.result = new ResultDocument(rows);
    this.settings = settings;
    this.labels = [...settings.labels];
    this.current = rows[0];
    this.signal = this.#closing.signal;
    document.body.append(byId("editor-template").content.cloneNode(true));
    this.root = byId("editor");
  }

  close() {
    this.#closing.abort();
    this.root.remove();
  }

  /** Call `show` after each of these events. */
  on(names, show) {
    for (const name of names) this.#events.addEventListener(name, show, { signal: this.signal });
  }

  emit(name) {
    this.#events.dispatchEvent(new Event(name));
  }

  select(row) {
    if (!row) return;
    this.current = row;
    this.emit("select");
  }

  commit(change) {
    if (!change.length) return;
    this.undoable.push(change);
    this.redoable = [];
    this.#make(change);
  }

  undo() {
    this.#reverse(this.undoable, this.redoable);
  }

  redo() {
    this.#reverse(this.redoable, this.undoable);
  }

  forgetHistory() {
    this.undoable = [];
    this.redoable = [];
  }

  /** Show the rows as they now are, whoever changed them. */
  refresh() {
    const { rows, byKey } = this.result;
    const nearby = () => rows.findLast((row) => row.start <= this.current.start) ?? rows[0];
    this.current = byKey.get(this.current[KEY]) ?? nearby();
    this.#survey();
    this.emit("change");
    if (this.#isSettling) return;
    this.#isSettling = true;
    requestAnimationFrame(() =>
      setTimeout(() => {
        this.#isSettling = false;
        this.emit("settled");
      }),
    );
  }

  colourOf(label) {
    const { colours, spareColours } = this.settings;
    if (!label) return "var(--line)";
    if (Object.hasOwn(colours, label)) return colours[label];
    return spareColours[Number.parseInt(fingerprint(label), 36) % spareColours.length];
  }

  /** The turn's time, or else its number. */
  placeOf(row) {
    return row.start === null ? `${this.result.positionOf(row) + 1}` : clock(row.start);
  }

  #reverse(from, to) {
    if (!from.length) return;
    const change = reversedChange(from.pop());
    to.push(change);
    this.#make(change);
    // Go to the turn, unless the change was to many, as a renaming is.
    if (change.length <= 2) {
      this.select(change.map((step) => this.result.byKey.get(step.key)).find(Boolean));
    }
  }

  #make(change) {
    this.store.keep(change);
    this.result.apply(change);
    this.refresh();
  }

  /** Find the speakers, the labels in use, and the label that each shift comes from. */
  #survey() {
    this.speakers = new Map();
    this.shifts = new Map();
    const labels = new Set(this.labels);
    for (const row of this.result.rows) {
      const key = speakerOf(row);
      if (!this.speakers.has(key)) this.speakers.set(key, []);
      const own = this.speakers.get(key);
      const last = own.at(-1);
      const label = shownLabel(row);
      if (last && shownLabel(last) !== label && dialogueOf(last) === dialogueOf(row)) {
        this.shifts.set(row, shownLabel(last));
      }
      own.push(row);
      if (label) labels.add(label);
    }
    this.labels = [...labels];
  }
}
