// Numbers and times as people read them.

export const inFigures = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${inFigures(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
export const listed = (words) => new Intl.ListFormat("en-GB").format(words);
export const flagName = (flag) => flag.replaceAll("_", " ");
export const sourceName = (modality) =>
  ({ text: "words", audio: "voice", visual: "face" })[modality] ?? modality;

/** m:ss, or h:mm:ss past an hour. */
export function clock(seconds) {
  const twoDigits = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${twoDigits(seconds)}`;
  return `${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}:${twoDigits(seconds)}`;
}

export function duration(seconds) {
  return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}
