// One turn, as the list shows it.

import { coloured, make } from "./dom.js";
import { EDITED_SINCE } from "./edits.js";
import {
  dialogueOf,
  idOf,
  isGapBetween,
  isInSample,
  personsLabel,
  shownLabel,
  speakerName,
  wordsIn,
} from "./rows.js";
import { flagName, percent } from "./wording.js";

// These say how nearly every turn was made, so the summary gives them once.
const ROUTINE_FLAGS = ["transcribed", "speaker_estimated", "made_up_model", EDITED_SINCE];

/** All that a row's element shows. It is drawn again only if this has changed. */
export function describeTurn(editor, row, previous) {
  const { blind, faces, neutral } = editor.settings;
  const label = shownLabel(row);
  const isNewDialogue = !previous || dialogueOf(previous) !== dialogueOf(row);
  const startsPart = isNewDialogue || (blind && isGapBetween(previous, row));
  // A sample's excerpts are named after their recordings.
  const names = row.dialogue?.startsWith(`${row.recording}, `) ? [] : [row.recording];
  const part = [...names, row.dialogue].filter(Boolean).join(" · ") || (blind && "…");
  const isContext = blind ? !isInSample(row) : editor.filter.test?.(row) === false;
  return {
    heading: startsPart ? part : "",
    place: editor.placeOf(row),
    speaker: speakerName(row),
    text: row.text,
    label,
    isQuiet: label === neutral,
    isOwn: Boolean(personsLabel(row)),
    chance: row[`p_${label}`],
    shift: blind ? "" : editor.shifts.get(row),
    flags: wordsIn(row.flags).filter((flag) => !ROUTINE_FLAGS.includes(flag)),
    isEdited: wordsIn(row.edited).includes("text"), // A renaming would mark every turn.
    isContext,
    isWaiting: blind && !isContext && !label,
    hasFace: Object.hasOwn(faces, idOf(row)),
  };
}

export function drawTurn(editor, row, turn) {
  const { faces, flagMeanings } = editor.settings;
  const mark = (text, title = "") => make("span", { className: "mark", title }, text);
  const marks = turn.flags.map((flag) => mark(flagName(flag), flagMeanings[flag]));
  if (turn.isEdited) marks.push(mark("edited"));
  const face =
    turn.hasFace && make("img", { src: faces[idOf(row)], alt: "The face that was used" });
  const shift = turn.shift && make("span", { className: "shift" }, `◆ from ${turn.shift}`);

  const element = make(
    "div",
    { className: "turn", role: "option" },
    turn.heading && make("span", { className: "dialogue" }, turn.heading),
    make("span", { className: "place" }, turn.place),
    make("span", { className: "speaker", dir: "auto" }, turn.speaker),
    make("span", { className: "words", dir: "auto" }, face, make("span", {}, turn.text), ...marks),
    make("span", { className: "verdict" }, chipOf(turn), !turn.isQuiet && shift),
  );
  element.classList.toggle("context", turn.isContext);
  element.classList.toggle("quiet", turn.isQuiet || !turn.label);
  return coloured(element, editor.colourOf(turn.label));
}

function chipOf({ label, isOwn, chance, isWaiting }) {
  if (isWaiting) return make("span", { className: "chip waiting" }, "to label");
  if (isOwn) return make("span", { className: "chip own", title: "Your label" }, `✓ ${label}`);
  const share = chance && make("small", {}, ` ${percent(chance)}`);
  return label && make("span", { className: "chip", title: "The model's label" }, label, share);
}
