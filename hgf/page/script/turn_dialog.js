// Putting one turn right: its speaker, its words, and where it begins and ends.

import { byId } from "./dom.js";
import { canJoin, joinChange, splitChange, turnChange } from "./edits.js";
import { suggestSpeakers } from "./name_dialog.js";
import { isTimed, KEY, personsLabel } from "./rows.js";

export function prepareTurnDialog(editor) {
  const dialog = byId("turn-dialog");
  const speaker = byId("turn-speaker");
  const words = byId("turn-words");
  let opened; // The turn as it was when the dialog opened

  // Another tab may change the turn meanwhile, and a field that was left alone must not undo that.
  const presentRow = () => editor.result.byKey.get(opened[KEY]);
  const typed = (row, text = words.value.trim()) => ({
    speaker: speaker.value === opened.speaker ? row.speaker : speaker.value.trim(),
    text: words.value === opened.text ? row.text : text,
  });
  const isDirty = () => speaker.value !== opened.speaker || words.value !== opened.text;
  const mayDiscard = () => !isDirty() || confirm("Discard what you have typed?");
  const hint = (text) => Object.assign(byId("turn-hint"), { textContent: text });

  function finish(changeOf) {
    const row = presentRow();
    if (!row) return hint("This turn has been joined to another in a second tab.");
    editor.commit(changeOf(row));
    dialog.close();
    byId("turns").focus();
  }

  byId("edit").onclick = () => {
    const row = editor.current;
    editor.player.pause();
    opened = { ...row };
    speaker.value = row.speaker;
    words.value = row.text;
    byId("turn-dialog-title").textContent =
      `Turn ${isTimed(row) ? "at " : ""}${editor.placeOf(row)}`;
    byId("join").disabled = !canJoin(row, editor.result.beside(row, 1));
    hint("Type another's name to move the turn to them.");
    suggestSpeakers(editor);
    dialog.showModal();
    words.focus();
  };
  words.form.onsubmit = (event) => {
    event.preventDefault();
    finish((row) => turnChange(row, typed(row)));
  };
  words.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.shiftKey) byId("split").click();
    else words.form.requestSubmit();
  };
  byId("split").onclick = () => {
    const offset = words.selectionStart;
    if (!(words.value.slice(0, offset).trim() && words.value.slice(offset).trim())) {
      hint("First put the cursor between two words.");
      return words.focus();
    }
    finish((row) => {
      const time = editor.player.timeWithin(row);
      return splitChange(editor.result, row, { ...typed(row), text: words.value }, offset, time);
    });
  };
  byId("join").onclick = () => {
    const next = editor.result.beside(presentRow(), 1);
    const labels = new Set([opened, next].filter(Boolean).map(personsLabel).filter(Boolean));
    if (labels.size > 1 && !confirm(`The joined turn keeps only the label ${opened.label}.`))
      return;
    finish((row) => (canJoin(row, next) ? joinChange(row, typed(row), next) : []));
  };
  byId("cancel-turn").onclick = () => mayDiscard() && dialog.close();
  dialog.oncancel = (event) => mayDiscard() || event.preventDefault();
  editor.isTyping = () => dialog.open && isDirty();
}
