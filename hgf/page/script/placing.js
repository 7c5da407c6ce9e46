// Finding a change's turns again, in a page that has been made anew with other ids or times.

import { dialogueOf, isTimed, KEY, personsLabel, wordsIn } from "./rows.js";
import { clock, counted } from "./wording.js";

const NEAR_SECONDS = 1;

/** A short name for a text (FNV-1a), so that the browser's storage need not hold the text. */
export function fingerprint(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** The change, with the means to find its turns again. It must not have been made yet. */
export function anchored(result, change) {
  return change.map((step) => {
    const row = result.byKey.get(step.key);
    return { ...step, anchor: row && anchorOf(result, row) };
  });
}

/** The end of a sentence that tells a person which of their edits found no turn. */
export function describeLost(steps) {
  const edits = steps.filter((step) => step.anchor);
  const described = edits.slice(0, 10).map(({ anchor, after }) => {
    const what = after?.text ?? after?.speaker ?? after?.label ?? "a join";
    return `“${what}”${anchor.span ? ` at ${clock(anchor.start)}` : ""}`;
  });
  return `${counted(edits.length, "edit")} could not be placed: ${described.join(", ")}.`;
}

/** What tells a turn from the others, whatever its id. */
function anchorOf(result, row) {
  return {
    words: fingerprint(dialogueOf(row) + row.text),
    previous: fingerprint(result.beside(row, -1)?.text ?? ""),
    span: isTimed(row) ? fingerprint(`${dialogueOf(row)} ${row.start} ${row.end}`) : null,
    start: row.start,
  };
}

/** Places changes in `result`, one after another. */
export class Placer {
  #index = null;

  constructor(result) {
    this.result = result;
  }

  /** Make what can be made of a kept change. Gives the steps whose turns were not found. */
  apply({ change, isSaved }, hasSameName) {
    const isSplitOrJoin = change.some((step) => !(step.before && step.after));
    const keys = new Map();
    const placed = [];
    const lost = [];
    for (const step of change) {
      const row = step.before && this.#find(step.anchor, hasSameName, isSplitOrJoin);
      if (step.before && !row) lost.push(step);
      else if (!(isSaved && row && wasEditedLater(row, step))) placed.push(step);
      if (row) keys.set(step.key, row[KEY]);
    }
    // Half of a split or a join would drop words, or say them twice.
    if (isSplitOrJoin && placed.length < change.length) return change;
    const present = (key) => keys.get(key) ?? key;
    this.result.apply(
      placed.map((step) => ({ ...step, key: present(step.key), follows: present(step.follows) })),
    );
    if (isSplitOrJoin || placed.some((step) => "text" in step.after)) this.forgetWords();
    return lost;
  }

  forgetWords() {
    this.#index = null;
  }

  /** Under another name the page may be of another conversation, so it takes a closer match. */
  #find(anchor, hasSameName, needsSameWords) {
    this.#index ??= this.#indexRows();
    const alike = this.#index.byWords.get(anchor.words) ?? [];
    const isNear = (other) => other.span && Math.abs(other.start - anchor.start) <= NEAR_SECONDS;
    const candidates = [
      alike.filter((other) => anchor.span && other.span === anchor.span),
      alike.filter((other) => anchor.span && isNear(other)),
      alike.filter((other) => other.previous === anchor.previous),
    ];
    if (hasSameName) candidates.push(alike);
    if (hasSameName && anchor.span && !needsSameWords) {
      candidates.push(this.#index.bySpan.get(anchor.span) ?? []);
    }
    return candidates.find((found) => found.length === 1)?.[0].row;
  }

  #indexRows() {
    const anchors = this.result.rows.map((row) => ({ ...anchorOf(this.result, row), row }));
    return {
      byWords: Map.groupBy(anchors, (anchor) => anchor.words),
      bySpan: Map.groupBy(anchors, (anchor) => anchor.span),
    };
  }
}

/** Whether the file holds a person's own value where the step expected another. */
function wasEditedLater(row, step) {
  const theirs = [...wordsIn(row.edited), ...(personsLabel(row) ? ["label"] : [])];
  return theirs.some((column) => column in step.before && step.before[column] !== row[column]);
}
