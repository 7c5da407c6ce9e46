const byId = (id) => document.getElementById(id);
const player = document.querySelector("video");
const table = JSON.parse(byId("table").textContent);
const turns = [...document.querySelectorAll("li[data-turn]")].map((row) => ({
  row,
  number: Number(row.dataset.turn),
  block: byId(`block-${row.dataset.turn}`),
  menu: row.querySelector("select"),
  tick: row.querySelector("input"),
  guess: Number(row.dataset.label),
}));
const byNumber = new Map(turns.map((turn) => [turn.number, turn]));
const labels = [...turns[0].menu.options].map((option) => option.text);
const turnAt = (element) => byNumber.get(Number(element.closest("[data-turn]")?.dataset.turn));
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

// Shifts and summaries follow the labels that are shown, so a correction changes them.

function showLabels() {
  const speakers = new Map();
  for (const { row, block, menu } of turns) {
    const name = row.dataset.speaker;
    const key = name.toLowerCase();
    if (!speakers.has(key)) speakers.set(key, { name, counts: new Map(), shifts: 0, seconds: 0 });
    const speaker = speakers.get(key);
    const label = menu.selectedIndex;
    const shifted = speaker.dialogue === row.parentNode && speaker.last !== label;
    const shift = shifted ? `◆ from ${labels[speaker.last]} to ${labels[label]}` : "";
    const note = row.querySelector(".shift");
    if (note.textContent !== shift || Number(row.dataset.label) !== label) {
      note.textContent = shift;
      row.dataset.label = block.dataset.label = label;
      block.firstChild.textContent = labels[label];
      block.classList.toggle("shifted", shifted);
    }
    speaker.counts.set(label, (speaker.counts.get(label) ?? 0) + 1);
    speaker.shifts += shifted;
    speaker.seconds += Number(row.dataset.seconds ?? 0);
    Object.assign(speaker, { dialogue: row.parentNode, last: label });
  }
  byId("speakers").replaceChildren(...[...speakers.values()].map(summary));
  const checked = turns.filter((turn) => turn.tick.checked).length;
  const changed = turns.filter((turn) => turn.menu.selectedIndex !== turn.guess).length;
  byId("status").textContent = checked + changed ? `${changed} corrected, ${checked} checked` : "";
}

function summary({ name, counts, shifts, seconds }) {
  const [bar, chips] = [make("div", "bar"), make("div", "")];
  let total = 0;
  for (const [label, n] of [...counts].sort((a, b) => b[1] - a[1])) {
    const [part, chip] = [make("span", ""), make("span", "chip", `${labels[label]} ${n}`)];
    part.dataset.label = chip.dataset.label = label;
    part.style.flexGrow = n;
    bar.append(part);
    chips.append(chip);
    total += n;
  }
  const time = seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
  const facts = [count(total, "turn"), ...(seconds ? [time] : []), count(shifts, "shift")];
  const heading = make("b", "", name || "(no speaker)");
  return make("li", "", heading, " ", make("small", "soft", facts.join(", ")), bar, chips);
}

// Corrections outlast a reload where the browser lets a page store them. No words are stored.

function withStorage(action) {
  try {
    return action(localStorage, `hgf:${table.key}`);
  } catch {
    return null;
  }
}

function remember() {
  const touched = turns.filter((t) => t.tick.checked || t.menu.selectedIndex !== t.guess);
  const state = touched.map((turn) => [turn.number, turn.menu.selectedIndex, turn.tick.checked]);
  withStorage((storage, key) => storage.setItem(key, JSON.stringify(state)));
}

function recall() {
  const state = withStorage((storage, key) => JSON.parse(storage.getItem(key)));
  for (const [number, label, checked] of state ?? []) {
    const { menu, tick } = byNumber.get(number);
    menu.selectedIndex = label;
    tick.checked = checked;
  }
}

document.addEventListener("change", ({ target }) => {
  const turn = turnAt(target);
  if (!turn) return;
  if (target === turn.menu) turn.tick.checked = true;
  showLabels();
  remember();
});

// Saving

/** A full path, so that the table works wherever the browser puts it. A server tells none. */
function pathOf(source) {
  const url = source && new URL(source, location.href);
  if (url?.protocol !== "file:") return undefined;
  const path = decodeURIComponent(url.pathname).replace(/^\/(?=[A-Za-z]:\/)/, "");
  return url.host ? `//${url.host}${path}` : path;
}

function save() {
  const rows = table.rows.map((cells, number) => {
    const { row, menu, tick } = byNumber.get(number);
    const isKept = tick.checked || !byId("only-checked").checked;
    return {
      ...cells,
      media: pathOf(row.dataset.src) ?? cells.media,
      label: isKept ? table.labels[menu.selectedIndex] : "",
      checked: tick.checked ? "yes" : "no",
    };
  });
  const columns = table.columns.filter((name) => rows.some((row) => row[name] !== undefined));
  const quoted = (cell = "") => `"${cell.replaceAll('"', '""')}"`;
  const lines = [columns, ...rows.map((row) => columns.map((name) => quoted(row[name])))];
  // The mark at the start tells Excel that this is UTF-8.
  const file = new Blob(["\ufeff", ...lines.map((cells) => `${cells}\n`)], { type: "text/csv" });
  const link = Object.assign(make("a", ""), { href: URL.createObjectURL(file), download: table.file });
  link.click();
  const labelled = rows.filter((row) => row.label).length;
  const isLoose = rows.some((row, number) => row.media && row.media === table.rows[number].media);
  const advice = isLoose ? " Keep it in the recording's folder." : "";
  byId("status").textContent = `Saved ${count(labelled, "label")} as ${table.file}.${advice}`;
}

byId("save").addEventListener("click", save);

// Playing

let current;

function select(turn) {
  for (const part of current ? [current.row, current.block] : []) part.removeAttribute("aria-current");
  for (const part of [turn.row, turn.block]) part.setAttribute("aria-current", "true");
  const strip = turn.block.closest(".strip");
  strip.scrollLeft = turn.block.offsetLeft - strip.clientWidth / 3;
  current = turn;
}

function isPlaying({ row }) {
  const { src, start, end } = row.dataset;
  const inside = player.currentTime >= Number(start) - 0.05 && player.currentTime < Number(end);
  return inside && src === player.getAttribute("src");
}

document.addEventListener("click", ({ target }) => {
  const turn = turnAt(target);
  const isSelecting = !target.closest("button") && String(getSelection());
  if (!turn || target.closest(".verdict") || isSelecting) return;
  select(turn);
  if (turn.block.contains(target)) turn.row.querySelector(".when").focus();
  const { src, start } = turn.row.dataset;
  if (!src) return;
  if (player.getAttribute("src") !== src) player.src = src;
  player.currentTime = Number(start);
  player.play().catch(() => {});
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    save();
  } else if (step && event.target.matches(".when")) {
    turns[turns.indexOf(turnAt(event.target)) + step]?.row.querySelector(".when").focus();
  } else {
    return;
  }
  event.preventDefault();
});

if (player) {
  const show = () => {
    byId("unplayable").hidden = !player.error;
    player.hidden = Boolean(player.error);
    player.classList.toggle("picture", player.videoWidth > 0);
  };
  for (const name of ["error", "loadedmetadata"]) player.addEventListener(name, show);
  show();
  player.addEventListener("timeupdate", () => {
    const turn = current && isPlaying(current) ? current : turns.find(isPlaying);
    if (turn && turn !== current) select(turn);
  });
}

// So that a turn that takes the focus is never under the player
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`);
}).observe(document.querySelector("header"));

recall();
showLabels();
