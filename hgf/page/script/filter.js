// Finding turns by speaker, label, flag or words.

import { byId, make } from "./dom.js";
import { personsLabel, shownLabel, speakerOf, tally, wordsIn } from "./rows.js";
import { speakerTitle } from "./speakers.js";
import { counted, flagName, inFigures } from "./wording.js";

// These are offered among the flags. A flag's name has no spaces, so none can be the same.
const MARKS = {
  "my label": (row) => personsLabel(row),
  "not my label": (row) => !personsLabel(row),
  "a shift": (row, editor) => editor.shifts.has(row),
};
const FIELDS = ["words", "speaker", "label", "flag"];

/** Capitals and accents make no difference to a search. */
const searchable = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

export class Filter {
  /** Whether a row matches. It is null while nothing is asked for. */
  test = null;

  constructor(editor) {
    this.editor = editor;
    for (const field of FIELDS) byId(`filter-${field}`).oninput = () => this.#update();
    byId("in-context").oninput = () => editor.emit("filter");
    byId("clear-filters").onclick = () => this.set({});
    byId("next-match").onclick = () => this.go(1);
    byId("previous-match").onclick = () => this.go(-1);
    byId("filter-words").onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.stopPropagation();
      byId("turns").focus();
    };
    editor.on(["settled"], () => this.#showChoices());
  }

  get hidesOthers() {
    return Boolean(this.test) && !byId("in-context").checked;
  }

  matching() {
    const { rows } = this.editor.result;
    return this.test ? rows.filter(this.test) : rows;
  }

  /** Fields that are left out are cleared. */
  set(values) {
    for (const field of FIELDS) byId(`filter-${field}`).value = values[field] ?? "";
    this.#update();
  }

  /** The nearest match after the current turn (1) or before it (-1), going round at the ends. */
  neighbour(direction) {
    const { result, current } = this.editor;
    const matches = this.matching();
    const distance = (row) => result.positionOf(row) - result.positionOf(current);
    if (direction > 0) return matches.find((row) => distance(row) > 0) ?? matches[0];
    return matches.findLast((row) => distance(row) < 0) ?? matches.at(-1);
  }

  go(direction) {
    const row = this.neighbour(direction);
    if (!row) return;
    this.editor.select(row);
    this.editor.player.playTurn();
  }

  #update() {
    const { editor } = this;
    const [words, speaker, label, flag] = FIELDS.map((field) => byId(`filter-${field}`).value);
    const sought = searchable(words.trim());
    const tests = [
      speaker && ((row) => speakerOf(row) === speaker),
      label && ((row) => shownLabel(row) === label),
      flag &&
        ((row) => (MARKS[flag] ? MARKS[flag](row, editor) : wordsIn(row.flags).includes(flag))),
      sought && ((row) => searchable(row.text).includes(sought)),
    ].filter(Boolean);
    this.test = tests.length ? (row) => tests.every((test) => test(row)) : null;
    if (this.test && !this.test(editor.current))
      editor.current = this.matching()[0] ?? editor.current;
    this.#showCount();
    editor.emit("filter");
    editor.emit("select");
  }

  #showCount() {
    byId("matches").hidden = !this.test;
    const total = counted(this.editor.result.rows.length, "turn");
    byId("match-count").textContent = `${inFigures(this.matching().length)} of ${total}`;
  }

  #showChoices() {
    const { editor } = this;
    const flags = [...tally(editor.result.rows, (row) => wordsIn(row.flags)).keys()].sort();
    const speakers = [...editor.speakers].map(([key, rows]) => [key, speakerTitle(rows[0])]);
    const labels = editor.labels.map((label) => [label, label]);
    const marks = [...Object.keys(MARKS), ...flags].map((flag) => [flag, flagName(flag)]);
    const kept = [
      offer(byId("filter-speaker"), [["", "All speakers"], ...speakers]),
      offer(byId("filter-label"), [["", "All labels"], ...labels]),
      offer(byId("filter-flag"), [["", "Any flag"], ...marks]),
    ];
    if (kept.includes(false)) this.#update();
    else this.#showCount();
  }
}

/** Gives false if what was chosen is no longer on offer, as after a speaker is renamed. */
function offer(menu, choices) {
  const chosen = menu.value;
  const offered = [...menu.options].map((option) => [option.value, option.textContent]);
  if (String(offered) === String(choices)) return true;
  menu.replaceChildren(...choices.map(([value, text]) => make("option", { value }, text)));
  const isKept = choices.some(([value]) => value === chosen);
  menu.value = isKept ? chosen : "";
  return isKept;
}
