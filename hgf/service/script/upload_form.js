// Choosing a recording and a transcript, or dropping them on the page.

import { byId } from "../../page/script/dom.js";

const SLOTS = ["recording", "transcript"];

export class UploadForm {
  constructor(app) {
    this.app = app;
    this.form = byId("start");
    this.form.onchange = () => this.#showRemovers();
    for (const slot of SLOTS) byId(`remove-${slot}`).onclick = () => this.#put(slot, null);
  }

  get isEmpty() {
    return !SLOTS.some((slot) => this.form[slot].files.length);
  }

  /** Each file takes its own place, and leaves the other as it is. */
  drop(files) {
    const isTranscript = ({ name }) =>
      this.app.transcriptSuffixes.some((suffix) => name.toLowerCase().endsWith(suffix));
    const bySlot = Map.groupBy(files, (file) => (isTranscript(file) ? "transcript" : "recording"));
    if (bySlot.size < files.length) {
      throw new Error("Drop one recording and one transcript at most.");
    }
    for (const [slot, [file]] of bySlot) this.#put(slot, file);
    byId("begin").focus();
  }

  /** What was filled in. The form is cleared, so that nothing carries over to the next file. */
  take() {
    if (this.isEmpty) throw new Error("Choose a recording, a transcript or both.");
    const fields = new FormData(this.form);
    const { mostBytes } = this.app;
    if (SLOTS.reduce((bytes, slot) => bytes + fields.get(slot).size, 0) > mostBytes) {
      const limit = `That is past the limit of ${mostBytes / 2 ** 30} GiB.`;
      throw new Error(`${limit} Start the app on the file's folder: hgf app FOLDER`);
    }
    this.form.reset();
    this.#showRemovers();
    return fields;
  }

  restore(fields) {
    for (const [name, value] of fields) {
      if (SLOTS.includes(name)) this.#put(name, value.name ? value : null);
      else this.form[name].value = value;
    }
    byId("begin").focus();
  }

  #put(slot, file) {
    const chosen = new DataTransfer();
    if (file) chosen.items.add(file);
    this.form[slot].files = chosen.files;
    this.#showRemovers();
  }

  #showRemovers() {
    for (const slot of SLOTS) byId(`remove-${slot}`).hidden = !this.form[slot].files.length;
  }
}
