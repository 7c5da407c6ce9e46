// The title, undo, saving, and the tabs of a narrow screen.

import { byId, makeButton } from "./dom.js";

export function showHeader(editor, [main, ...others]) {
  const { name, blind } = editor.settings;
  const title = name || (blind ? "Turns to label" : "Emotions");
  byId("title").textContent = title;
  document.title = `${title} · hgf`;

  Object.assign(byId("save"), { textContent: main.name, onclick: main.run });
  const print = { name: "Print", run: () => window.print() };
  for (const { name, run } of [...others, print]) {
    const choose = () => {
      byId("menu").hidePopover();
      run();
    };
    byId("menu").append(makeButton(name, choose));
  }
  byId("undo").onclick = () => editor.undo();
  byId("redo").onclick = () => editor.redo();
  for (const tab of byId("tabs").children) tab.onclick = () => showTab(editor, tab.value);

  editor.on(["change", "status"], () => {
    byId("undo").disabled = !editor.undoable.length;
    byId("redo").disabled = !editor.redoable.length;
    const { status } = editor.store;
    if (byId("status").textContent !== status) byId("status").textContent = status;
  });
  const askFirst = (event) =>
    (editor.store.hasUnsaved || editor.isTyping()) && event.preventDefault();
  addEventListener("beforeunload", askFirst, { signal: editor.signal });
}

export function showTab(editor, name) {
  editor.root.dataset.tab = name;
  for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === name;
  editor.emit("select");
}

/** Make `row` the current turn, show it and play it. */
export function goTo(editor, row) {
  editor.current = row;
  showTab(editor, "turns");
  byId("turns").focus();
  editor.player.playTurn();
}
