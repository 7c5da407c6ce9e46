// The lines under the header that ask for a person's attention.

import { byId, make, makeButton } from "./dom.js";

/** Show a notice, in place of the last one of that name. With no `text`, take it away. */
export function notify(name, text = "", ...buttons) {
  const old = byId(`notice-${name}`);
  if (old?.firstChild.textContent === text) return;
  old?.remove();
  if (!text) return;
  const notice = make("div", { id: `notice-${name}`, className: "notice" }, make("p", {}, text));
  const close = makeButton("×", () => Object.assign(notice, { hidden: true }), "link");
  close.ariaLabel = "Hide this notice";
  notice.append(...buttons, close);
  byId("notices")?.append(notice);
}
