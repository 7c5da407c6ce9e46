// The bar under the list, which labels the current turn.

import { byId, coloured, make, makeButton, refill } from "./dom.js";
import { labelChange } from "./edits.js";
import { askForName } from "./name_dialog.js";
import { cellsUnder, isInSample, personsLabel } from "./rows.js";
import { percent, signed, sourceName } from "./wording.js";

const NUMBERED_LABELS = 9;

export function showLabelBar(editor) {
  byId("clear-label").onclick = () => giveLabel(editor, "");
  byId("add-label").onclick = async () => {
    editor.player.pause();
    const hint = "This turn gets it, and you can then give it to others.";
    const name = await askForName({ title: "A label of your own", hint });
    const same = editor.labels.find((label) => label.toLowerCase() === name.toLowerCase());
    if (name) giveLabel(editor, same ?? name);
  };
  // After a click the keys go back to the list, so that Space plays and does not click again.
  byId("label-bar").addEventListener("click", ({ detail, target }) => {
    if (detail && target.closest("button") && !document.querySelector("dialog[open]")) {
      byId("turns").focus();
    }
  });
  editor.on(["change", "select"], () => {
    const row = editor.current;
    const buttons = editor.labels.map((label, number) => labelButton(editor, label, number + 1));
    refill(byId("labels"), buttons);
    byId("add-label").disabled = !canLabel(editor);
    byId("clear-label").disabled = !personsLabel(row);
    byId("turn-facts").textContent = editor.settings.blind ? "" : factsOf(row);
  });
}

/** An empty label takes the person's label away. */
export function giveLabel(editor, label) {
  if (label === undefined || !canLabel(editor)) return;
  const { blind } = editor.settings;
  editor.commit(labelChange(editor.current, label, blind));
  if (blind && label) editor.filter.go(1);
}

function canLabel({ settings, current }) {
  return !settings.blind || isInSample(current);
}

function labelButton(editor, label, number) {
  const row = editor.current;
  const chance = row[`p_${label}`];
  const button = makeButton(label, () => giveLabel(editor, label));
  if (number <= NUMBERED_LABELS) button.prepend(make("kbd", { ariaHidden: true }, String(number)));
  if (typeof chance === "number") button.append(make("small", {}, percent(chance)));
  button.style.setProperty("--chance", percent(chance ?? 0));
  button.ariaPressed = personsLabel(row) === label;
  button.disabled = !canLabel(editor);
  return coloured(button, editor.colourOf(label));
}

function factsOf(row) {
  const votes = cellsUnder("vote_", row).map(([source, vote]) => `${sourceName(source)}: ${vote}`);
  const measures = ["valence", "arousal"]
    .filter((name) => typeof row[name] === "number")
    .map((name) => `${name} ${signed(row[name])}`);
  return [...measures, ...(votes.length > 1 ? votes : []), row.model].filter(Boolean).join(" · ");
}
