// Building elements. Text is only ever added as text, so a user's words cannot become markup.

export const byId = (id) => document.getElementById(id);

/** Children that are false, null or empty are left out. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function makeButton(text, onclick, className = "") {
  return make("button", { type: "button", className, onclick }, text);
}

export function coloured(element, colour) {
  element.style.setProperty("--colour", colour);
  return element;
}

/** Refill a list, leaving the keyboard's focus on the button in the same place. */
export function refill(list, children) {
  const place = [...list.querySelectorAll("button")].indexOf(document.activeElement);
  list.replaceChildren(...children);
  list.querySelectorAll("button")[place]?.focus({ preventScroll: true });
}

export function downloadFile(name, blob) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
