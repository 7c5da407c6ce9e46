// The whole conversation at a glance, with a lane for each speaker. It can be zoomed.

import { byId, make } from "./dom.js";
import { goTo } from "./header.js";
import { drawLane } from "./lanes.js";
import { dialogueOf, isTimed, mediaPath } from "./rows.js";
import { speakerTitle } from "./speakers.js";
import { clock, inFigures } from "./wording.js";

const MOST_LANES = 8;
const SHORTEST_STRETCH = 5; // In seconds, or in turns if there are no times
const DRAG_PIXELS = 6;
const TICK_PIXELS = 90;
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];
const TURN_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];

export class Overview {
  #zoomed = null; // The stretch that is shown, as { from, to }, unless that is the whole
  #lanes = [];

  constructor(editor) {
    this.editor = editor;
    this.#measure();
    editor.on(["settled", "filter"], () => this.#draw());
    editor.on(["select"], () => this.#follow());
    byId("zoom-in").onclick = () => this.#zoom(1 / 3);
    byId("zoom-out").onclick = () => this.#zoom(3);
    byId("zoom-whole").onclick = () => this.#show(0, this.length);
    byId("earlier").onclick = () => this.#pan(-0.8);
    byId("later").onclick = () => this.#pan(0.8);
    byId("plot").onpointerdown = (event) => this.#press(event);
    const { signal } = editor;
    addEventListener("beforeprint", () => this.#show(0, this.length), { signal });
    const resizing = new ResizeObserver(() => this.#drawTicks());
    resizing.observe(byId("plot"));
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  get #stretch() {
    return this.#zoomed ?? { from: 0, to: this.length };
  }

  /** Turns are placed by time if they all share one clock, and otherwise one after another. */
  #measure() {
    const { rows } = this.editor.result;
    const clockOf = (row) => dialogueOf(row) + mediaPath(row);
    const first = clockOf(rows[0]);
    this.byTime = rows.every((row) => isTimed(row) && clockOf(row) === first);
    this.length = rows.reduce((last, row) => Math.max(last, this.#spanOf(row).to), 1);
  }

  #spanOf(row) {
    if (this.byTime) return { from: row.start, to: row.end };
    const position = this.editor.result.positionOf(row);
    return { from: position, to: position + 0.9 };
  }

  #markOf(row) {
    const { from, to } = this.#stretch;
    const span = this.#spanOf(row);
    return { row, left: (span.from - from) / (to - from), right: (span.to - from) / (to - from) };
  }

  #show(from, width) {
    const shown = Math.max(width, SHORTEST_STRETCH);
    const start = Math.max(0, Math.min(from, this.length - shown));
    this.#zoomed = shown < this.length ? { from: start, to: start + shown } : null;
    this.#draw();
  }

  /** Around the current turn, if that is in sight. */
  #zoom(factor) {
    const { from, to } = this.#stretch;
    const current = this.#spanOf(this.editor.current).from;
    const centre = current >= from && current <= to ? current : (from + to) / 2;
    const width = (to - from) * factor;
    this.#show(centre - width / 2, width);
  }

  #pan(share) {
    const { from, to } = this.#stretch;
    this.#show(from + share * (to - from), to - from);
  }

  #follow() {
    const { left } = this.#markOf(this.editor.current);
    if (this.#zoomed && (left < 0 || left > 1)) this.#pan(left - 0.1);
    this.#drawCursor();
  }

  /** A drag zooms to a stretch, and a click goes to the nearest turn in that lane. */
  #press(down) {
    const plot = byId("plot");
    const box = plot.getBoundingClientRect();
    const shareAt = ({ clientX }) => Math.max(0, Math.min(1, (clientX - box.left) / box.width));
    const dragged = (event) => {
      const ends = [shareAt(down), shareAt(event)];
      return { left: Math.min(...ends), right: Math.max(...ends) };
    };
    const isDrag = (event) => Math.abs(event.clientX - down.clientX) > DRAG_PIXELS;
    plot.setPointerCapture(down.pointerId);
    plot.onpointermove = (event) => {
      byId("stretch").hidden = !isDrag(event);
      placeAt(byId("stretch"), dragged(event));
    };
    plot.onlostpointercapture = () => {
      Object.assign(plot, { onpointermove: null, onpointerup: null });
      byId("stretch").hidden = true;
    };
    plot.onpointerup = (up) => {
      const { from, to } = this.#stretch;
      const { left, right } = dragged(up);
      if (isDrag(up)) this.#show(from + left * (to - from), (right - left) * (to - from));
      else this.#goToNearest(left, up.clientY);
    };
  }

  #goToNearest(share, y) {
    const lane = this.#lanes.find(({ element }) => y <= element.getBoundingClientRect().bottom);
    const marks = lane?.marks ?? this.#lanes.flatMap((each) => each.marks);
    const distance = ({ left, right }) => Math.max(left - share, share - right);
    const [nearest] = marks.toSorted((first, second) => distance(first) - distance(second));
    if (nearest) goTo(this.editor, nearest.row);
  }

  #draw() {
    const { editor } = this;
    this.#measure();
    this.#lanes = this.#speakersByLane().map(({ name, rows }) => {
      const marks = rows
        .filter(editor.filter.test ?? Boolean)
        .map((row) => this.#markOf(row))
        .filter(({ left, right }) => right >= 0 && left <= 1);
      const title = make("span", { title: name, dir: "auto" }, name);
      return { marks, element: make("div", { className: "lane" }, title, drawLane(editor, marks)) };
    });
    byId("lanes").replaceChildren(...this.#lanes.map(({ element }) => element));
    for (const id of ["earlier", "later", "zoom-out", "zoom-whole"])
      byId(id).disabled = !this.#zoomed;
    const { from, to } = this.#stretch;
    byId("range").textContent = `${this.#nameOf(from)} to ${this.#nameOf(Math.floor(to))}`;
    this.#drawTicks();
    this.#drawCursor();
  }

  /** If there are too many speakers, those who say least share the last lane. */
  #speakersByLane() {
    const lanes = [...this.editor.speakers.values()].map((rows) => ({
      name: speakerTitle(rows[0]),
      rows,
    }));
    if (lanes.length <= MOST_LANES) return lanes;
    lanes.sort((first, second) => second.rows.length - first.rows.length);
    const others = lanes.splice(MOST_LANES - 1);
    return [
      ...lanes,
      { name: `${others.length} others`, rows: others.flatMap(({ rows }) => rows) },
    ];
  }

  #nameOf(place) {
    return this.byTime ? clock(place) : `turn ${inFigures(Math.floor(place) + 1)}`;
  }

  #drawTicks() {
    const { from, to } = this.#stretch;
    const least = ((to - from) * TICK_PIXELS) / Math.max(byId("plot").clientWidth, 200);
    const steps = this.byTime ? TIME_STEPS : TURN_STEPS;
    const step =
      steps.find((size) => size >= least) ?? Math.ceil(least / steps.at(-1)) * steps.at(-1);
    const ticks = [];
    for (let at = Math.ceil(from / step) * step; at < to - 0.7 * least; at += step) {
      const tick = make("span", {}, this.#nameOf(at));
      tick.style.left = `${(100 * (at - from)) / (to - from)}%`;
      ticks.push(tick);
    }
    byId("ticks").replaceChildren(...ticks);
  }

  #drawCursor() {
    placeAt(byId("cursor"), this.#markOf(this.editor.current));
  }
}

function placeAt(element, { left, right }) {
  element.style.left = `${100 * left}%`;
  element.style.width = `${100 * (right - left)}%`;
}
