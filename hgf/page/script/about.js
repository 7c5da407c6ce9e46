// Where the labels came from, and how far to trust them.

import { byId, make } from "./dom.js";
import { notify } from "./notices.js";
import { personsLabel, tally, wordsIn } from "./rows.js";
import { counted, flagName, inFigures, listed, sourceName } from "./wording.js";

export function showAbout(editor) {
  editor.on(["settled"], () => {
    const { rows } = editor.result;
    const flags = tally(rows, (row) => wordsIn(row.flags));
    const share = (count) =>
      count === rows.length
        ? "every turn"
        : `${inFigures(count)} of ${counted(rows.length, "turn")}`;
    const flagLines = [...flags].map(([flag, count]) => {
      const meaning = editor.settings.flagMeanings[flag];
      const text = ` on ${share(count)}${meaning ? `: ${meaning}` : ""}.`;
      return make("li", {}, make("span", { className: "mark" }, flagName(flag)), text);
    });
    const own = rows.filter(personsLabel).length;
    byId("about").replaceChildren(
      make("p", {}, describeModel(editor), own && ` You have labelled ${share(own)}, marked ✓.`),
      make("p", {}, "The model guesses how each turn comes across, not what anyone felt."),
      make("p", {}, "A shift, ◆, is a change from the same speaker's last label."),
      make("ul", {}, ...flagLines),
    );
    notify("doubt", doubtsOf(rows, flags, share).join(" "));
  });
}

function describeModel({ result, settings }) {
  const models = [...tally(result.rows, (row) => [row.model]).keys()].filter(Boolean);
  const sources = Object.keys(result.rows[0])
    .filter((column) => column.startsWith("vote_"))
    .map((column) => sourceName(column.slice("vote_".length)));
  const training = settings.trainedOn && `, trained on ${settings.trainedOn}`;
  const origin = models.length ? `The labels come from ${listed(models)}${training}. ` : "";
  if (String(sources) === "words") return `${origin}It reads the words alone, not tone of voice.`;
  return sources.length ? `${origin}It can read the ${listed(sources)}.` : origin;
}

function doubtsOf(rows, flags, share) {
  const unusual = rows.filter((row) => row.flags.includes("unusual_")).length;
  const foreign = flags.get("other_language");
  return [
    flags.has("made_up_model") &&
      "This model learnt from made-up data, so its labels mean nothing on a real conversation.",
    2 * unusual > rows.length &&
      `In ${share(unusual)}, the input is unlike the model's training data. Trust the labels less.`,
    foreign && `In ${share(foreign)}, the speech is not in the model's language.`,
  ].filter(Boolean);
}
