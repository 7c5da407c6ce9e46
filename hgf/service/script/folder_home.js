// The first screen of `hgf app FOLDER`: its conversations, and how far the work has come.

import { byId, make } from "../../page/script/dom.js";
import { counted, inFigures } from "../../page/script/wording.js";
import { isUnderWay, reporting, showItems } from "./item_list.js";
import { ask } from "./server.js";

export class FolderHome {
  #items = [];

  constructor() {
    byId("start").onsubmit = reporting(() => this.#order("POST", "work"));
    byId("stop-all").onclick = reporting(() => this.#order("DELETE", "work"));
    byId("refresh").onclick = reporting(() => this.#order("POST", "refresh"));
  }

  get isBusy() {
    return this.#items.some(isUnderWay);
  }

  drop() {
    throw new Error("Copy the file into the folder, and choose “Look for new files”.");
  }

  recordingOf() {
    return undefined; // The server plays it from the folder.
  }

  notesOf(id) {
    return this.#items.find((item) => item.id === id)?.notes ?? [];
  }

  async poll() {
    const { items, left_out: leftOut } = await ask("GET", "folder");
    this.#items = items;
    showItems(items, (item) => this.#actionsOf(item));
    const done = items.filter(({ state }) => state === "done").length;
    const progress = `${inFigures(done)} of ${counted(items.length, "conversation")} labelled`;
    if (byId("tally").textContent !== progress) byId("tally").textContent = progress;
    byId("stop-all").hidden = !this.isBusy;
    byId("begin").hidden = !items.some(({ state }) => state === "stopped" || state === "failed");

    const [summary, list] = byId("left-out").children;
    byId("left-out").hidden = !leftOut.length;
    summary.textContent = `${counted(leftOut.length, "file")} left out`;
    if (list.textContent !== leftOut.join("")) {
      list.replaceChildren(...leftOut.map((line) => make("li", {}, line)));
    }
  }

  #actionsOf({ id, state, has_source: hasSource }) {
    const start = () => this.#order("POST", `work/${id}`);
    const stop = () => this.#order("DELETE", `work/${id}`);
    return {
      waiting: { "Label now": start, Skip: stop },
      running: { Stop: stop },
      stopped: { Label: start },
      failed: { "Try again": start },
      done: hasSource ? { "Read again": start } : {},
    }[state];
  }

  async #order(method, path) {
    const body = method === "POST" ? new FormData(byId("start")) : null;
    await ask(method, `folder/${path}`, { body });
    await this.poll();
  }
}
