// The first screen of an app with no folder: the form, and this browser's jobs.

import { byId } from "../../page/script/dom.js";
import { isUnderWay, reporting, showItems } from "./item_list.js";
import { ask, storedList } from "./server.js";
import { UploadForm } from "./upload_form.js";

export class JobsHome {
  // Only the ids are stored. They let a reload, or another tab, find the jobs again.
  #stored = storedList("localStorage", "hgf-jobs");
  #jobs = new Map(); // Each one's latest status, oldest first
  #sent = new Map(); // The form's fields, for each job that this tab began
  #sending = new Set();
  #awaited = null; // The job that is to open when it is done

  constructor(app) {
    this.form = new UploadForm(app);
    byId("start").onsubmit = reporting(() => this.#send(this.form.take()));
    addEventListener("beforeunload", (event) => this.#sending.size && event.preventDefault());
  }

  get isBusy() {
    return [...this.#jobs.values()].some(isUnderWay);
  }

  drop(files) {
    this.form.drop(files);
  }

  recordingOf(id) {
    const file = this.#sent.get(id)?.get("recording");
    return file?.name ? file : undefined;
  }

  async poll() {
    for (const id of new Set([...this.#stored.read(), ...this.#jobs.keys()])) {
      try {
        this.#jobs.set(id, await ask("GET", `jobs/${id}`));
      } catch (error) {
        if (error.status !== 404) throw error;
        this.#forget(id);
      }
    }
    this.#show();
    if (this.#jobs.get(this.#awaited)?.state === "done") {
      if (!location.hash && this.form.isEmpty) location.hash = this.#awaited;
      this.#awaited = null;
    }
  }

  notesOf(id) {
    return this.#jobs.get(id)?.notes ?? [];
  }

  async #send(fields) {
    const name = fields.get("recording").name || fields.get("transcript").name;
    const upload = { name, state: "sending", stopping: new AbortController() };
    this.#sending.add(upload);
    this.#show();
    try {
      const job = await ask("POST", "jobs", { body: fields, signal: upload.stopping.signal });
      this.#jobs.set(job.id, job);
      this.#sent.set(job.id, fields);
      this.#stored.write([...this.#stored.read(), job.id]);
      this.#awaited = job.id;
    } catch (error) {
      if (this.form.isEmpty) this.form.restore(fields);
      throw error;
    } finally {
      this.#sending.delete(upload);
      this.#show();
    }
  }

  #show() {
    const newestFirst = [...this.#jobs.values(), ...this.#sending].reverse();
    showItems(newestFirst, (job) => this.#actionsOf(job));
  }

  #actionsOf(job) {
    if (job.stopping) return { Stop: () => job.stopping.abort() };
    const remove = () => this.#remove(job.id);
    if (isUnderWay(job)) return { Stop: remove };
    if (job.state === "done") {
      const question = `Remove ${job.name}? What you have not downloaded will be lost.`;
      return { Remove: () => confirm(question) && remove() };
    }
    if (!this.#sent.has(job.id)) return { Remove: remove };
    const tryAgain = () => {
      this.form.restore(this.#sent.get(job.id));
      return remove();
    };
    return { "Back to the form": tryAgain, Remove: remove };
  }

  async #remove(id) {
    await ask("DELETE", `jobs/${id}`);
    this.#forget(id);
    this.#show();
  }

  #forget(id) {
    this.#jobs.delete(id);
    this.#sent.delete(id);
    this.#stored.write(this.#stored.read().filter((other) => other !== id));
  }
}
