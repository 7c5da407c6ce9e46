// The list on the first screen, of jobs or of a folder's conversations.

import { byId, make, makeButton, refill } from "../../page/script/dom.js";
import { percent } from "../../page/script/wording.js";

const STATE_NAMES = {
  sending: "Sending…",
  waiting: "Waiting",
  stopped: "Stopped",
  failed: "Failed",
};
let shownItems = "";

export const isUnderWay = ({ state }) => ["sending", "waiting", "running"].includes(state);

export function showError(text = "") {
  byId("error").textContent = text;
}

/** An event handler that shows its error, and takes the last one away. */
export function reporting(action) {
  return async (event) => {
    event?.preventDefault();
    showError();
    try {
      await action(event);
    } catch (error) {
      if (error.name !== "AbortError") showError(error.message);
    }
  };
}

/** `actionsOf` gives an item's buttons, as an object of functions by title. */
export function showItems(items, actionsOf) {
  // A button that was replaced between a press and a release would miss the click.
  const lasting = JSON.stringify(items.map((item) => ({ ...item, progress: null })));
  if (lasting !== shownItems) {
    shownItems = lasting;
    refill(
      byId("items"),
      items.map((item) => itemRow(item, actionsOf(item))),
    );
  }
  for (const [position, { state, progress }] of items.entries()) {
    if (state !== "running") continue;
    const row = byId("items").children[position];
    const isHearing = progress > 0 && progress < 1;
    row.querySelector(".state").textContent = isHearing ? `Heard ${percent(progress)}` : "At work…";
    if (isHearing) row.querySelector("progress").value = progress;
    else row.querySelector("progress").removeAttribute("value");
  }
}

function itemRow(item, actions) {
  const isDone = item.state === "done";
  const name = make(isDone ? "a" : "span", { className: "name", dir: "auto" }, item.name);
  if (isDone) name.href = `#${item.id}`;
  const buttons = Object.entries(actions).map(([title, action]) => {
    const button = makeButton(title, reporting(action));
    button.ariaLabel = `${title}: ${item.name}`;
    return button;
  });
  const remarks = [item.error, ...(item.notes ?? [])].filter(Boolean).join("\n");
  return make(
    "li",
    { className: item.state },
    name,
    item.state === "running" && make("progress", { ariaLabel: item.name }),
    make("span", { className: "state" }, item.edited ? "Edited" : STATE_NAMES[item.state]),
    ...buttons,
    remarks && make("p", { role: item.error ? "alert" : null }, remarks),
  );
}
