// Asking for the name of a speaker or a label.

import { byId, make } from "./dom.js";

/** Gives the name, or an empty one if the person cancels. */
export function askForName({ title, hint, value = "", suggestsSpeakers = false }) {
  const dialog = byId("name-dialog");
  const field = byId("name");
  byId("name-title").textContent = title;
  byId("name-hint").textContent = hint;
  field.value = value;
  field.setAttribute("list", suggestsSpeakers ? "speaker-names" : "");
  dialog.showModal();
  field.select();
  return new Promise((resolve) => {
    byId("cancel-name").onclick = () => dialog.close();
    field.form.onsubmit = (event) => {
      event.preventDefault();
      dialog.close();
      resolve(field.value.trim());
    };
    dialog.onclose = () => dialog.open || resolve("");
  });
}

export function suggestSpeakers(editor) {
  const names = new Set([...editor.speakers.values()].map(([row]) => row.speaker));
  byId("speaker-names").replaceChildren(...[...names].map((value) => make("option", { value })));
}
