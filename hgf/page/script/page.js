// Where the script starts in a page that is a file.

import { BrowserStore } from "./browser_store.js";
import { csvOf } from "./csv.js";
import { byId, downloadFile } from "./dom.js";
import { Editor } from "./editor.js";
import { fingerprint } from "./placing.js";
import { mediaPath } from "./rows.js";
import { showEditor } from "./views.js";

const untouchedPage = document.documentElement.cloneNode(true);

function startPage() {
  const rowsText = byId("hgf-rows").textContent;
  const editor = new Editor(JSON.parse(rowsText), JSON.parse(byId("hgf-settings").textContent));
  const store = new BrowserStore(editor, fingerprint(rowsText));
  const fileName = decodeURIComponent(location.pathname.split("/").at(-1));
  const stem = fileName.replace(/\.html?$/i, "") || editor.settings.name || "result";

  function save(name, blob) {
    downloadFile(name, blob);
    store.markSaved();
  }
  const { rows } = editor.result;
  const savePage = { name: "Save page", run: () => save(`${stem}.html`, pageWith(rows)) };
  const saveCsv = { name: "Save as CSV", run: () => save(`${stem}.csv`, csvOf(rows.map(located))) };
  const forget = { name: "Forget this browser's edits", run: () => store.forgetAll() };
  showEditor(editor, {
    store,
    commands: editor.settings.blind ? [saveCsv, savePage, forget] : [savePage, saveCsv, forget],
    mediaUrl: (row) => urlOf(mediaPath(row)).href,
  });
}

function urlOf(path) {
  return new URL(`./${path.split("/").map(encodeURIComponent).join("/")}`, location.href);
}

function pageWith(rows) {
  const json = JSON.stringify(rows).replaceAll("<", "\\u003c"); // No word can end the element.
  untouchedPage.querySelector("#hgf-rows").textContent = json;
  return new Blob(["<!doctype html>\n", untouchedPage.outerHTML], { type: "text/html" });
}

/** A table names its recording's folder in full, so that it works wherever the browser puts it. */
function located(row) {
  if (location.protocol !== "file:" || !mediaPath(row)) return row;
  const url = urlOf(row.media_folder || ".");
  const path = decodeURIComponent(url.pathname).replace(/^\/(?=[A-Za-z]:\/)/, "");
  return { ...row, media_folder: url.host ? `//${url.host}${path}` : path };
}

startPage();
