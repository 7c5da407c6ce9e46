// The editor's parts, put together.

import { showAbout } from "./about.js";
import { byId } from "./dom.js";
import { Filter } from "./filter.js";
import { showHeader } from "./header.js";
import { listenForKeys } from "./keys.js";
import { showLabelBar } from "./label_bar.js";
import { showMoments } from "./moments.js";
import { Overview } from "./overview.js";
import { Player } from "./player.js";
import { showSample } from "./sample.js";
import { showSpeakers } from "./speakers.js";
import { prepareTurnDialog } from "./turn_dialog.js";
import { TurnList } from "./turn_list.js";

/**
 * store      keeps the edits: it has keep(change), hasUnsaved and status
 * commands   each has a name and run(); the first is the main button, and the rest are the menu
 * mediaUrl   gives the address of a row's recording, or null if a person must choose the file
 * recording  that file, if it is at hand
 */
export function showEditor(editor, { store, commands, mediaUrl, recording }) {
  editor.store = store;
  editor.refresh();
  editor.player = new Player(editor, mediaUrl, recording);
  editor.filter = new Filter(editor);
  showHeader(editor, commands);
  showLabelBar(editor);
  prepareTurnDialog(editor);
  listenForKeys(editor);
  editor.list = new TurnList(editor);
  if (editor.settings.blind) {
    showSample(editor);
  } else {
    new Overview(editor);
    showMoments(editor);
    showSpeakers(editor);
    showAbout(editor);
  }
  editor.emit("change");
  editor.emit("filter");
  editor.emit("select");
  byId("turns").focus();
}
