// A page for labelling a sample, which shows nothing of the model's.

import { byId } from "./dom.js";
import { isInSample, personsLabel } from "./rows.js";
import { counted, inFigures } from "./wording.js";

export function showSample(editor) {
  editor.root.classList.add("blind");
  byId("sample").hidden = false;
  byId("in-context").checked = true;
  editor.filter.test = (row) => isInSample(row) && !personsLabel(row);
  editor.current = editor.filter.matching()[0] ?? editor.current;

  editor.on(["change"], () => {
    const drawn = editor.result.rows.filter(isInSample);
    const done = drawn.filter(personsLabel).length;
    const count = `${inFigures(done)} of ${counted(drawn.length, "turn")} labelled.`;
    byId("sample-count").textContent = done < drawn.length ? count : `${count} Now save them.`;
    Object.assign(byId("sample-progress"), { max: drawn.length, value: done });
  });
}
