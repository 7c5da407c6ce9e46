// Where the app's script starts. The address says what is shown: the first screen, or #ID.

import { byId } from "../../page/script/dom.js";
import { notify } from "../../page/script/notices.js";
import { FolderHome } from "./folder_home.js";
import { reporting, showError } from "./item_list.js";
import { JobsHome } from "./jobs_home.js";
import { showResult } from "./result_view.js";
import { ask, pause } from "./server.js";

const TICK_MILLISECONDS = 500;
const IDLE_TICKS = 10; // Between two polls, while no work is under way

class App {
  #open = null; // The result in the editor, as { id, editor }
  #routing = Promise.resolve();

  constructor() {
    this.settings = JSON.parse(byId("hgf-settings").textContent);
    this.home = this.settings.hasFolder ? new FolderHome() : new JobsHome(this.settings);
    addEventListener("hashchange", () => this.#route());
    this.#acceptDrops();
    this.#route();
    this.#keepPolling();
  }

  /** One change of address is dealt with at a time, so two results never share the screen. */
  #route() {
    this.#routing = this.#routing.then(() => this.#show()).catch((error) => this.#goHome(error));
  }

  async #show() {
    const id = encodeURIComponent(location.hash.slice(1));
    if (id === this.#open?.id || !(await this.#close())) return;
    byId("home").hidden = Boolean(id);
    if (!id) {
      document.title = "hgf";
      this.home.poll().catch(() => {});
      return;
    }
    const opened = await ask("GET", `results/${id}`);
    this.#open = { id, editor: showResult(id, opened, this.settings, this.home.recordingOf(id)) };
    notify("notes", this.home.notesOf(id).join("\n"));
  }

  /** Gives false if the person chooses to stay. */
  async #close() {
    if (!this.#open) return true;
    const { id, editor } = this.#open;
    if (editor.store.hasUnsaved) await editor.store.sync();
    const hasUnsaved = editor.store.hasUnsaved || editor.isTyping();
    if (hasUnsaved && !confirm("Your latest edits are not saved. Leave them?")) {
      history.pushState(null, "", `#${id}`);
      return false;
    }
    editor.close();
    this.#open = null;
    return true;
  }

  #goHome(error) {
    // If hgf is only down for now, the address stays, so that a reload finds the result.
    if (error.status) history.replaceState(null, "", location.pathname);
    byId("home").hidden = false;
    showError(error.message);
  }

  /** A failed poll is only told, and tried again. The work goes on at the server. */
  async #keepPolling() {
    let problem = "";
    for (let tick = 0; ; tick++) {
      if (problem || this.home.isBusy || tick % IDLE_TICKS === 0) {
        try {
          await this.home.poll();
          if (problem === byId("error").textContent) showError();
          problem = "";
        } catch (error) {
          if (problem) showError(error.message);
          problem = error.message;
        }
      }
      await pause(TICK_MILLISECONDS);
    }
  }

  #acceptDrops() {
    const hasFiles = (event) => event.dataTransfer.types.includes("Files");
    addEventListener("dragover", (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      document.body.classList.add("dragging");
    });
    addEventListener("dragleave", () => document.body.classList.remove("dragging"));
    const take = reporting(({ dataTransfer }) => {
      document.body.classList.remove("dragging");
      if (location.hash) location.hash = ""; // The open result stays in the list.
      if ([...dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
        throw new Error("That is a folder. To work through one, start the app as: hgf app FOLDER");
      }
      this.home.drop([...dataTransfer.files]);
    });
    addEventListener("drop", (event) => hasFiles(event) && take(event));
  }
}

new App();
