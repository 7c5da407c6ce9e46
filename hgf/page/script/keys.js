// The keyboard. One table gives both what each key does and the help that lists them.

import { byId, make } from "./dom.js";
import { nextSpeakerChange } from "./edits.js";
import { giveLabel } from "./label_bar.js";
import { shownLabel } from "./rows.js";

function keyTable(editor) {
  const press = (id) => () => byId(id).click();
  const move = (distance) => () => {
    editor.select(editor.list.neighbour(distance));
    editor.player.keepUp();
  };
  const digits = [..."123456789"].map((key) => [
    key,
    () => giveLabel(editor, editor.labels[key - 1]),
  ]);
  const confirmLabel = () => {
    giveLabel(editor, shownLabel(editor.current) || undefined);
    if (!editor.settings.blind && editor.player.media.paused) move(1)();
  };
  const editSpeaker = () => {
    byId("edit").click();
    byId("turn-speaker").select();
    byId("turn-speaker").focus();
  };
  return [
    [
      "↓ ↑ or J K",
      "Go to the next or the previous turn",
      { arrowdown: move(1), arrowup: move(-1), j: move(1), k: move(-1) },
    ],
    [
      "Home End",
      "Go to the first or the last turn",
      { home: move(-Infinity), end: move(Infinity) },
    ],
    ["Enter", "Play this turn", { enter: () => editor.player.playTurn() }],
    ["Space", "Play on from here, or pause", { " ": () => editor.player.toggle() }],
    ["1 to 9", "Give this turn that label", Object.fromEntries(digits)],
    ["C", "Confirm the label that it shows", { c: confirmLabel }],
    ["0", "Take your label away", { 0: press("clear-label") }],
    ["L", "Add a label of your own", { l: press("add-label") }],
    ["E S", "Edit its words, or its speaker", { e: press("edit"), s: editSpeaker }],
    [
      "M",
      "Move it to the next speaker",
      { m: () => editor.commit(nextSpeakerChange(editor.result.rows, editor.current)) },
    ],
    ["/", "Find words", { "/": () => byId("filter-words").focus() }],
    [
      "N P",
      "Play the next or the previous match",
      { n: () => editor.filter.go(1), p: () => editor.filter.go(-1) },
    ],
    [
      "+ −",
      "Zoom the overview",
      { "+": press("zoom-in"), "=": press("zoom-in"), "-": press("zoom-out") },
    ],
    [
      "Ctrl+Z",
      "Undo; with Shift, redo",
      {
        "ctrl+z": () => editor.undo(),
        "ctrl+shift+z": () => editor.redo(),
        "ctrl+y": () => editor.redo(),
      },
    ],
    ["Ctrl+S", "Save", { "ctrl+s": press("save") }],
    ["?", "Show this list", { "?": press("show-keys") }],
  ];
}

export function listenForKeys(editor) {
  const actions = {};
  for (const [keys, meaning, own] of keyTable(editor)) {
    Object.assign(actions, own);
    byId("key-list").append(make("dt", {}, make("kbd", {}, keys)), make("dd", {}, meaning));
  }
  byId("show-keys").onclick = () => byId("keys").showModal();

  function onKey(event) {
    const hasControl = event.ctrlKey || event.metaKey;
    const prefix = hasControl ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "";
    const name = prefix + event.key.toLowerCase();
    if (event.altKey || !Object.hasOwn(actions, name) || belongsTo(event.target, name)) return;
    event.preventDefault();
    actions[name]();
  }
  addEventListener("keydown", onKey, { signal: editor.signal });
}

/** Whether the focused control has its own use for this key. */
function belongsTo(control, name) {
  if (name === "ctrl+s") return false;
  if (document.querySelector("dialog[open]") || control.matches("[type=search]")) return true;
  if (control.matches("select")) return /^(arrow.*|home|end|enter| )$/.test(name);
  return control.matches("button, a, input, summary") && (name === " " || name === "enter");
}
