// Each speaker's turns, summed up. A label's count leads to those turns.

import { byId, coloured, make, makeButton, refill } from "./dom.js";
import { renameChange } from "./edits.js";
import { showTab } from "./header.js";
import { askForName, suggestSpeakers } from "./name_dialog.js";
import { shownLabel, speakerName, tally } from "./rows.js";
import { counted, duration, inFigures } from "./wording.js";

export const speakerTitle = (row) =>
  row.recording ? `${speakerName(row)} (${row.recording})` : speakerName(row);

export function showSpeakers(editor) {
  editor.on(["settled"], () => {
    const items = [...editor.speakers].map(([key, rows]) => speakerItem(editor, key, rows));
    refill(byId("speakers"), items);
  });
}

function speakerItem(editor, speaker, rows) {
  const title = speakerTitle(rows[0]);
  const seconds = rows.reduce((total, row) => total + (row.end - row.start), 0);
  const shifts = rows.filter((row) => editor.shifts.has(row)).length;
  const facts = [
    counted(rows.length, "turn"),
    seconds && duration(seconds),
    counted(shifts, "shift"),
  ];
  const rename = makeButton("Rename", () => renameSpeaker(editor, speaker, rows[0]), "link");
  rename.ariaLabel = `Rename ${title}`;

  const bar = make("div", { className: "bar" });
  const chips = make("div", { className: "chips" });
  const counts = [...tally(rows, (row) => [shownLabel(row)])].filter(([label]) => label);
  for (const [label, count] of counts.sort((first, second) => second[1] - first[1])) {
    const colour = editor.colourOf(label);
    const part = coloured(make("span"), colour);
    part.style.flexGrow = count;
    bar.append(part);
    const showTurns = () => {
      editor.filter.set({ speaker, label });
      showTab(editor, "turns");
      byId("turns").focus();
    };
    const chip = makeButton(`${label} ${inFigures(count)}`, showTurns, "chip");
    chip.ariaLabel = `${title}: ${chip.textContent}`;
    chips.append(coloured(chip, colour));
  }
  const heading = make("div", { className: "heading" }, make("h3", { dir: "auto" }, title), rename);
  const summary = make("p", { className: "soft" }, facts.filter(Boolean).join(" · "));
  return make("li", {}, heading, summary, bar, chips);
}

async function renameSpeaker(editor, speaker, row) {
  suggestSpeakers(editor);
  const name = await askForName({
    title: `Rename ${speakerName(row)}`,
    hint: "To merge two speakers, give one the other's name.",
    value: row.speaker,
    suggestsSpeakers: true,
  });
  if (name) editor.commit(renameChange(editor.result.rows, speaker, name));
}
