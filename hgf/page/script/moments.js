// The turns that are least likely to be neutral, strongest first.

import { byId, coloured, make, makeButton, refill } from "./dom.js";
import { goTo } from "./header.js";
import { cellsUnder, personsLabel, speakerName } from "./rows.js";
import { percent } from "./wording.js";

const FIRST_MOMENTS = 4;
const MORE_MOMENTS = 20;
const LEAST_OF_A_PERSON = 0.5; // So that an emotion which the model missed is listed too

export function showMoments(editor) {
  let count = FIRST_MOMENTS;
  function show() {
    const ranked = editor.filter
      .matching()
      .map((row) => ({ row, strength: strengthOf(row, editor.settings.neutral) }))
      .filter(({ strength }) => strength > 0)
      .sort((first, second) => second.strength - first.strength);
    const items = ranked.slice(0, count).map(({ row }) => momentItem(editor, row));
    refill(byId("moments"), items);
    byId("more-moments").hidden = ranked.length <= count;
  }
  byId("more-moments").onclick = () => {
    count += MORE_MOMENTS;
    show();
  };
  editor.on(["settled", "filter"], show);
}

/** For a model with no neutral label, it is how sure the model is. */
function strengthOf(row, neutral) {
  const own = personsLabel(row);
  if (own === neutral) return 0;
  const calm = row[`p_${neutral}`];
  const strength = typeof calm === "number" ? 1 - calm : (row[`p_${row.emotion}`] ?? 0);
  return own ? Math.max(strength, LEAST_OF_A_PERSON) : strength;
}

function momentItem(editor, row) {
  const emotions = cellsUnder("p_", row).filter(([label]) => label !== editor.settings.neutral);
  const [likeliest, chance] = emotions.sort((first, second) => second[1] - first[1])[0] ?? ["", 0];
  const own = personsLabel(row);
  const chip = own
    ? make("span", { className: "chip own" }, `✓ ${own}`)
    : make("span", { className: "chip" }, likeliest, make("small", {}, ` ${percent(chance)}`));
  const button = makeButton("", () => goTo(editor, row));
  button.append(
    coloured(chip, editor.colourOf(own || likeliest)),
    make("span", { className: "soft" }, ` ${editor.placeOf(row)} · ${speakerName(row)}`),
    make("span", { className: "quote", dir: "auto" }, row.text),
  );
  return make("li", {}, button);
}
