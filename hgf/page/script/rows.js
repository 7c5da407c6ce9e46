// What one row of a result says. docs/predict.md lists the columns.

/** A row's name in its document. It is a symbol, so it is never saved as a column. */
export const KEY = Symbol("key");

export const dialogueOf = (row) => `${row.recording ?? ""}\n${row.dialogue ?? ""}`;
export const idOf = (row) => `${dialogueOf(row)}\n${row.utterance}`;
export const isTimed = (row) => typeof row.start === "number";
export const wordsIn = (cell) => (cell ? cell.split(" ") : []);
export const personsLabel = (row) => (row.checked === "no" ? "" : row.label);
export const shownLabel = (row) => personsLabel(row) || row.emotion;
export const speakerName = (row) => row.speaker || "(no speaker)";

/** As for the model, capitals make no difference. Each recording has speakers of its own. */
export const speakerOf = (row) => `${row.recording ?? ""}\n${row.speaker.toLowerCase()}`;

/** On a page for labelling a sample, the other rows are only context. */
export const isInSample = (row) => row.checked !== "";

/** Whether a sample leaves out some turns between these two. */
export function isGapBetween(row, next) {
  const step = Number.parseInt(next.utterance, 10) - Number.parseInt(row.utterance, 10);
  return dialogueOf(row) !== dialogueOf(next) || step > 1;
}

/** The path of the row's recording, from the result's folder. It is empty if there is none. */
export function mediaPath(row) {
  const file = row.media || row.audio_clip;
  return file ? `${row.media_folder || "."}/${file}` : "";
}

/** The filled cells whose columns start with `prefix`, as [rest of the name, cell]. */
export function cellsUnder(prefix, row) {
  return Object.entries(row)
    .filter(([column, cell]) => column.startsWith(prefix) && cell !== null)
    .map(([column, cell]) => [column.slice(prefix.length), cell]);
}

/** How many rows have each of the values that `valuesOf` lists for a row. */
export function tally(rows, valuesOf) {
  const counts = new Map();
  for (const row of rows) {
    for (const value of valuesOf(row)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}
