// Playing the recording: one turn, or on through the conversation with the list following.

import { byId, makeButton } from "./dom.js";
import { notify } from "./notices.js";
import { isGapBetween, isTimed, mediaPath } from "./rows.js";

const WATCH_MILLISECONDS = 30; // A media element's own updates are too far apart to stop on.

export class Player {
  #urls = new Map(); // In place of the usual address, by path
  #path = "";
  #stopAt = Infinity;
  #playsOn = false;

  constructor(editor, mediaUrl, chosenFile) {
    this.editor = editor;
    this.mediaUrl = mediaUrl;
    this.chosenFile = chosenFile;
    const media = byId("player");
    this.media = media;
    const first = editor.result.rows.find(mediaPath);
    byId("playback").hidden = !first;
    if (!first) return;

    const watcher = setInterval(() => media.paused || this.#watch(), WATCH_MILLISECONDS);
    editor.signal.addEventListener("abort", () => {
      clearInterval(watcher);
      media.pause();
      for (const url of this.#urls.values()) URL.revokeObjectURL(url);
    });
    const listen = (name, run) => media.addEventListener(name, run, { signal: editor.signal });
    for (const name of ["play", "pause", "emptied"]) listen(name, () => this.#showState());
    listen("loadedmetadata", () => this.#loaded());
    listen("error", () => this.#askForFile());
    listen("ended", () => this.#playsOn && this.#goOnToNextFile());
    byId("play").onclick = () => this.toggle();
    byId("speed").onchange = ({ target }) => {
      media.defaultPlaybackRate = Number(target.value);
      media.playbackRate = Number(target.value);
    };
    byId("recording-file").onchange = ({ target }) => {
      if (!target.files.length) return;
      [this.chosenFile] = target.files;
      this.#use(this.chosenFile);
    };
    if (chosenFile) this.#urls.set(mediaPath(first), URL.createObjectURL(chosenFile));
    this.#load(first);
    this.#showState();
  }

  /** Where the recording stands, if that is inside this turn. */
  timeWithin(row) {
    const time = this.media.currentTime;
    const isInside =
      mediaPath(row) === this.#path && time > row.start + 0.1 && time < row.end - 0.1;
    return isInside ? time : undefined;
  }

  playTurn() {
    this.#play(false, this.editor.current.start ?? 0);
  }

  /** Pause, or play on from the current turn. */
  toggle() {
    const { current } = this.editor;
    if (this.media.paused) this.#play(true, this.timeWithin(current) ?? current.start ?? 0);
    else this.pause();
  }

  pause() {
    this.media.pause();
  }

  /** After a person has moved to another turn, whatever was playing goes with them. */
  keepUp() {
    if (!this.media.paused) this.#play(this.#playsOn, this.editor.current.start ?? 0);
  }

  #play(playsOn, time) {
    const row = this.editor.current;
    if (!(mediaPath(row) && this.#load(row))) return this.pause();
    this.#playsOn = playsOn;
    this.#stopAt = playsOn || !isTimed(row) ? Infinity : row.end;
    this.media.currentTime = time;
    this.media.play().catch(() => {}); // A failure is shown by the element's own error event.
  }

  /** Gives whether there is anything to play. */
  #load(row) {
    const path = mediaPath(row);
    const url = this.#urls.get(path) ?? this.mediaUrl(row);
    if (path !== this.#path) {
      this.#path = path;
      if (url) this.media.src = url;
      else this.#askForFile();
    }
    return Boolean(url);
  }

  #watch() {
    const { current, result, settings } = this.editor;
    const time = this.media.currentTime;
    const next = result.beside(current, 1);
    const goesOn = next && mediaPath(next) === this.#path && isTimed(next);
    // A sample holds only excerpts, and what lies between them is not on the page.
    const endsExcerpt = settings.blind && (!goesOn || isGapBetween(current, next));
    if (time >= this.#stopAt || (endsExcerpt && isTimed(current) && time >= current.end)) {
      this.pause();
    } else if (this.#playsOn && goesOn && time >= next.start) {
      this.editor.select(next);
    }
  }

  #goOnToNextFile() {
    const next = this.editor.result.beside(this.editor.current, 1);
    if (!next || mediaPath(next) === this.#path) return;
    this.editor.select(next);
    this.#play(true, next.start ?? 0);
  }

  #showState() {
    byId("play").textContent = this.media.paused ? "Play on" : "Pause";
  }

  async #loaded() {
    const { media } = this;
    notify("recording");
    media.hidden = !media.videoWidth;
    const canSeek = media.seekable.length && media.seekable.end(0) > 0;
    if (canSeek || !media.src.startsWith("http")) return;
    // This server does not send parts of a file, so only a whole copy can be played from a turn.
    const path = this.#path;
    const copy = await (await fetch(media.src, { signal: this.editor.signal })).blob();
    if (path === this.#path) this.#use(copy);
  }

  #use(blob) {
    const wasPlaying = !this.media.paused;
    this.#urls.set(this.#path, URL.createObjectURL(blob));
    this.media.src = this.#urls.get(this.#path);
    if (wasPlaying) this.#play(this.#playsOn, this.editor.current.start ?? 0);
  }

  #askForFile() {
    const name = this.#path.split("/").at(-1);
    const choose = makeButton("Choose the recording", () => byId("recording-file").click());
    const reason = "It is not where this page can reach it, or this browser lacks its format.";
    notify("recording", `${name} cannot be played. ${reason}`, choose);
    this.media.hidden = true;
  }
}
