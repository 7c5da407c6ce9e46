// What a person can put right. Each function gives a change, as document.js describes it.

import { dialogueOf, idOf, isTimed, KEY, mediaPath, speakerOf, wordsIn } from "./rows.js";

export const EDITED_SINCE = "edited_since";
const MODEL_COLUMN = /^(p_.*|vote_.*|emotion|valence|flags|model|arousal|language)$/;

export function labelChange(row, label, blind) {
  const unchecked = blind ? "no" : ""; // In a sample, "no" marks the turns to label.
  return cellsChange(row, { label, checked: label ? "yes" : unchecked });
}

export function turnChange(row, { speaker, text }) {
  return cellsChange(row, corrected(row, { speaker, text }));
}

/** Move the turn to the next of its recording's speakers, by name and going round. */
export function nextSpeakerChange(rows, row) {
  const named = rows.filter((other) => other.speaker && other.recording === row.recording);
  const names = new Map(named.map((other) => [speakerOf(other), other.speaker]));
  const keys = [...names.keys()].sort();
  const next = keys.find((key) => key > speakerOf(row)) ?? keys[0];
  return next ? cellsChange(row, corrected(row, { speaker: names.get(next) })) : [];
}

/** Giving a speaker another's name merges the two. */
export function renameChange(rows, speaker, name) {
  const theirs = rows.filter((row) => speakerOf(row) === speaker && row.speaker !== name);
  const renamed = theirs.length && speakerOf({ ...theirs[0], speaker: name });
  const isMerge = renamed !== speaker && rows.some((row) => speakerOf(row) === renamed);
  return theirs.flatMap((row) => {
    const cells = corrected(row, { speaker: name });
    // The model never reads names, so its answers still hold after a mere renaming.
    return cellsChange(row, isMerge ? cells : { ...cells, flags: row.flags });
  });
}

/** Split `text` before the letter at `offset`. With no `time`, the words' lengths give one. */
export function splitChange(result, row, { speaker, text }, offset, time) {
  const first = corrected(row, { speaker, text: text.slice(0, offset).trim() });
  const second = { ...row, ...first, text: text.slice(offset).trim(), label: "" };
  second.checked = row.checked === "no" ? "no" : "";
  second.utterance = unusedId(result, row);
  if (isTimed(row)) {
    const estimate = row.start + ((row.end - row.start) * offset) / text.length;
    first.end = Number((time ?? estimate).toFixed(3));
    second.start = first.end;
    if (time === undefined) {
      first.flags = withWords(first.flags, "time_estimated");
      second.flags = first.flags;
    }
  }
  const added = { key: idOf(second), before: null, after: second, follows: row[KEY] };
  return [...cellsChange(row, first), added];
}

export function canJoin(row, next) {
  if (!next || isTimed(row) !== isTimed(next)) return false;
  return dialogueOf(row) === dialogueOf(next) && mediaPath(row) === mediaPath(next);
}

/** The joined turn keeps the first one's speaker, and its label if it has one. */
export function joinChange(row, { speaker, text }, next) {
  const cells = corrected(row, { speaker, text: `${text} ${next.text}`.trim() });
  cells.edited = withWords(cells.edited, "text");
  if (isTimed(row)) {
    cells.start = Math.min(row.start, next.start);
    cells.end = Math.max(row.end, next.end);
  }
  if (!row.label && next.checked)
    Object.assign(cells, { label: next.label, checked: next.checked });
  const removed = { key: next[KEY], before: { ...next }, after: null, follows: row[KEY] };
  return [...cellsChange(row, cells), removed];
}

/** The model's new answers, for the rows that still say what they said when it was asked. */
export function answersChange(result, asked, answered) {
  return asked.flatMap((old) => {
    const row = result.byKey.get(old[KEY]);
    const answer = answered.byKey.get(old[KEY]);
    if (!answer || row?.text !== old.text || row.speaker !== old.speaker) return [];
    const columns = Object.keys({ ...row, ...answer }).filter((name) => MODEL_COLUMN.test(name));
    return cellsChange(
      row,
      Object.fromEntries(columns.map((name) => [name, answer[name] ?? null])),
    );
  });
}

/** The `cells`, with a record of which of them a person has changed. */
function corrected(row, cells) {
  const changed = Object.keys(cells).filter((column) => cells[column] !== row[column]);
  if (!changed.length) return cells;
  const flags = row.emotion ? withWords(row.flags, EDITED_SINCE) : row.flags;
  return { ...cells, edited: withWords(row.edited, ...changed), flags };
}

function cellsChange(row, cells) {
  const step = { key: row[KEY], before: {}, after: {} };
  for (const [column, cell] of Object.entries(cells)) {
    if (cell !== (row[column] ?? null)) {
      step.before[column] = row[column] ?? null;
      step.after[column] = cell;
    }
  }
  return Object.keys(step.after).length ? [step] : [];
}

function withWords(cell, ...words) {
  return [...new Set([...wordsIn(cell), ...words])].sort().join(" ");
}

/** Turn 12 gives 12b, which a spreadsheet does not take for a date or a number. */
function unusedId(result, row) {
  let utterance = `${row.utterance}b`;
  while (result.byKey.has(idOf({ ...row, utterance }))) utterance += "b";
  return utterance;
}
