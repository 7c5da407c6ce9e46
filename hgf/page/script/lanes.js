// Drawing one speaker's lane of the overview: a strip of labels, over valence and arousal.

import { coloured } from "./dom.js";
import { personsLabel, shownLabel } from "./rows.js";

// A lane's own coordinates, which are stretched to fit the screen
const LANE = { width: 1000, height: 50, strip: 14, middle: 33, reach: 16 };
const BINS = 90; // Turns that are closer together than this allows are averaged.
const FULL_AROUSAL = 3; // Higher and lower values are drawn at the lane's edge.

/** Each of `marks` has a row, and its `left` and `right` as shares of the lane's width. */
export function drawLane(editor, marks) {
  const { neutral, pleasantness } = editor.settings;
  const viewBox = `0 0 ${LANE.width} ${LANE.height}`;
  const lane = makeShape("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": true });
  const addPath = (name, d) => lane.appendChild(makeShape("path", { class: name, d }));
  addPath("zero", `M0 ${LANE.middle}H${LANE.width}`);

  // Neutral turns are drawn first, so that they never hide a short emotional one.
  const byLabel = Map.groupBy(marks, ({ row }) => shownLabel(row));
  for (const label of new Set([neutral, ...byLabel.keys()])) {
    const blocks = merged(byLabel.get(label) ?? []).map((mark) => box(mark, 2, LANE.strip));
    coloured(
      addPath(label === neutral ? "quiet" : "label", blocks.join("")),
      editor.colourOf(label),
    );
  }

  const valenceOf = (row) => (personsLabel(row) ? pleasantness[row.label] : row.valence);
  const bars = binned(marks, valenceOf).map((bin) => box(bin, LANE.middle, -LANE.reach * bin.mean));
  addPath("valence", bars.join(""));
  const points = binned(marks, (row) => row.arousal).map(({ left, right, mean }) => {
    const height = Math.max(-1, Math.min(1, mean / FULL_AROUSAL)) * LANE.reach;
    return `${across((left + right) / 2)} ${(LANE.middle - height).toFixed(1)}`;
  });
  if (points.length) addPath("arousal", `M${points.join("L")}h0`);
  return lane;
}

function makeShape(tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

const across = (share) => (share * LANE.width).toFixed(1);

function box({ left, right }, top, height) {
  return `M${across(left)} ${top}H${across(right)}v${height.toFixed(1)}H${across(left)}z`;
}

/** Marks that are too small to tell apart become one, which is far quicker to draw. */
function merged(marks) {
  const tiny = 1 / LANE.width;
  const blocks = [];
  for (const { left, right } of marks) {
    const last = blocks.at(-1);
    const touches = last && left >= last.left && left - last.right < tiny;
    if (touches && right - left < tiny) last.right = Math.max(last.right, right);
    else blocks.push({ left, right });
  }
  return blocks;
}

/** The mean value of the turns that start in each bin, and the stretch that they cover. */
function binned(marks, measure) {
  const measured = marks.filter(({ row }) => typeof measure(row) === "number");
  const bins = Map.groupBy(measured, ({ left }) => Math.floor(left * BINS));
  const means = [...bins.values()].map((own) => ({
    left: own[0].left,
    right: Math.max(own.at(-1).right, own[0].left + 1 / LANE.width),
    mean: own.reduce((total, { row }) => total + measure(row), 0) / own.length,
  }));
  return means.sort((first, second) => first.left - second.left);
}
