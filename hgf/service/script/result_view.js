// One result, open in the editor.

import { ResultDocument } from "../../page/script/document.js";
import { byId, downloadFile, makeButton } from "../../page/script/dom.js";
import { Editor } from "../../page/script/editor.js";
import { answersChange, EDITED_SINCE } from "../../page/script/edits.js";
import { notify } from "../../page/script/notices.js";
import { mediaPath } from "../../page/script/rows.js";
import { showEditor } from "../../page/script/views.js";
import { ask, pause, request } from "./server.js";
import { ServerStore } from "./server_store.js";

const DOWNLOADS = [
  ["CSV", "csv"],
  ["page", "html"],
  ["JSON", "json"],
  ["WebVTT", "vtt"],
  ["ELAN", "eaf"],
  ["TextGrid", "TextGrid"],
];
const POLL_MILLISECONDS = 400;

/**
 * opened      what the server gave for this `id`
 * app         the app's settings
 * recording   the file that this tab sent, of which the server keeps no copy
 */
export function showResult(id, opened, app, recording) {
  const editor = new Editor(opened.rows, opened.settings);
  const saved = app.hasFolder ? "Saved in the folder" : "Kept until hgf stops";
  const store = new ServerStore(editor, id, opened.revision, saved);
  const paths = [...new Set(opened.rows.map(mediaPath).filter(Boolean))];
  const mediaUrl = (row) => {
    const number = paths.indexOf(mediaPath(row));
    return opened.playable[number] ? `/api/results/${id}/recordings/${number}` : null;
  };

  const commands = DOWNLOADS.map(([title, suffix]) => ({
    name: `Download ${title}`,
    run: () => orExplain(editor, "download", () => downloadResult(editor, id, suffix)),
  }));
  let isLabelling = false;
  async function labelOnce() {
    if (isLabelling) return;
    isLabelling = true;
    await orExplain(editor, "labelling", () => labelAgain(editor, id));
    isLabelling = false;
  }
  commands.push({ name: "Label again", run: labelOnce });
  editor.on(["settled"], () => {
    const isStale = editor.result.rows.some((row) => row.flags.includes(EDITED_SINCE));
    const text = "The model has not yet seen your changes to words and speakers.";
    notify("stale", isStale ? text : "", makeButton("Label again", labelOnce));
  });

  byId("back").hidden = false;
  showEditor(editor, { store, commands, mediaUrl, recording });
  return editor;
}

/** The server writes downloads and labels, so it must first have every edit. */
async function orExplain(editor, name, action) {
  notify(name);
  try {
    if (!(await editor.store.sync())) throw new Error("hgf cannot be reached, or cannot save.");
    await action();
  } catch (error) {
    if (!editor.signal.aborted) notify(name, `The ${name} failed. ${error.message}`);
  }
}

async function downloadResult(editor, id, suffix) {
  const response = await request("GET", `jobs/${id}/result?format=${suffix.toLowerCase()}`);
  downloadFile(`${editor.settings.name}.${suffix}`, await response.blob());
}

async function labelAgain(editor, id) {
  const asked = editor.result.rows.map((row) => ({ ...row }));
  const body = new FormData();
  const { chosenFile } = editor.player;
  // Arousal is measured against a speaker's other turns, so even a model of words needs the sound.
  if (chosenFile && asked.some(mediaPath)) body.append("recording", chosenFile);
  const stopping = new AbortController();
  const signal = AbortSignal.any([stopping.signal, editor.signal]);
  const stop = makeButton("Stop", () => stopping.abort());
  notify("labelling", "The model is labelling the conversation again…", stop);

  let job = await ask("POST", `results/${id}/label`, { body: body.has("recording") ? body : null });
  const path = `jobs/${job.id}`;
  try {
    while (job.state === "waiting" || job.state === "running") {
      await pause(POLL_MILLISECONDS);
      job = await ask("GET", path, { signal });
    }
    const answered = new ResultDocument(await ask("GET", `${path}/result`, { signal }));
    editor.commit(answersChange(editor.result, asked, answered));
    notify("labelling", job.notes.join(" "));
  } catch (error) {
    if (!signal.aborted) throw error;
    if (!editor.signal.aborted) notify("labelling");
  } finally {
    await ask("DELETE", path).catch(() => {});
  }
}
