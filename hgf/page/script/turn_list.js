// The list of turns. It is drawn in blocks, and only those near the screen hold any rows.

import { byId, make } from "./dom.js";
import { KEY } from "./rows.js";
import { describeTurn, drawTurn } from "./turn_row.js";

const BLOCK_ROWS = 25;
const USUAL_ROW_PIXELS = 44;

export class TurnList {
  #rows = []; // Those that are listed
  #matched = new Set(); // The keys that matched when the filter was set
  #known = new Set(); // All the keys at that time
  #drawn = new Set(); // The numbers of the blocks that hold rows
  #views = new WeakMap(); // Each element's row, and what it shows

  constructor(editor) {
    this.editor = editor;
    this.list = byId("turns");
    const options = { root: this.list, rootMargin: "600px" };
    this.observer = new IntersectionObserver((entries) => this.#scrolled(entries), options);
    editor.signal.addEventListener("abort", () => this.observer.disconnect());
    editor.on(["filter"], () => this.#filter());
    editor.on(["change"], () => this.#update());
    editor.on(["select"], () => this.#reveal());

    const { signal } = editor;
    addEventListener("beforeprint", () => this.#drawAll(), { signal });
    addEventListener("afterprint", () => this.#rebuild(), { signal });
    this.list.onclick = ({ target }) => {
      const view = this.#views.get(target.closest(".turn"));
      if (!view) return;
      editor.select(view.row);
      if (getSelection().isCollapsed) editor.player.playTurn();
    };
    this.list.ondblclick = ({ target }) => target.closest(".turn") && byId("edit").click();
  }

  #filter() {
    const { filter, result } = this.editor;
    this.#matched = new Set(filter.matching().map((row) => row[KEY]));
    this.#known = new Set(result.byKey.keys());
    this.#rows = this.#listed();
    this.#rebuild();
  }

  /** A turn that is edited stays in the list, even if it no longer matches. */
  #listed() {
    const { filter, result } = this.editor;
    if (!filter.hidesOthers) return [...result.rows];
    return result.rows.filter((row) => this.#matched.has(row[KEY]) || !this.#known.has(row[KEY]));
  }

  #update() {
    this.#rows = this.#listed();
    this.#fitBlocks();
    for (const number of this.#drawn) this.#draw(number);
    this.#markCurrent();
  }

  #rebuild() {
    this.observer.disconnect();
    this.#drawn.clear();
    this.list.replaceChildren();
    this.#fitBlocks();
    this.#reveal();
  }

  /** Have as many blocks as the rows need. */
  #fitBlocks() {
    const needed = Math.ceil(this.#rows.length / BLOCK_ROWS);
    for (let number = this.list.children.length; number < needed; number++) {
      const block = make("div", { role: "presentation" });
      const rows = Math.min(BLOCK_ROWS, this.#rows.length - number * BLOCK_ROWS);
      block.style.height = `${rows * USUAL_ROW_PIXELS}px`;
      block.dataset.number = number;
      this.list.append(block);
      this.observer.observe(block);
    }
    while (this.list.children.length > needed) {
      this.observer.unobserve(this.list.lastChild);
      this.list.lastChild.remove();
      this.#drawn.delete(this.list.children.length);
    }
  }

  #scrolled(entries) {
    for (const { target, isIntersecting, boundingClientRect } of entries) {
      const number = Number(target.dataset.number);
      if (!target.isConnected) continue;
      if (isIntersecting) {
        this.#draw(number);
      } else if (this.#drawn.has(number) && !target.querySelector("#current-turn")) {
        if (boundingClientRect.height) this.#empty(number, boundingClientRect.height);
      }
    }
  }

  #draw(number) {
    const block = this.list.children[number];
    const first = number * BLOCK_ROWS;
    const rows = this.#rows.slice(first, first + BLOCK_ROWS);
    for (const [offset, row] of rows.entries()) {
      const turn = describeTurn(this.editor, row, this.#rows[first + offset - 1]);
      const shown = JSON.stringify(turn);
      let element = block.children[offset];
      if (this.#views.get(element)?.shown !== shown) {
        const old = element;
        element = drawTurn(this.editor, row, turn);
        if (old) old.replaceWith(element);
        else block.append(element);
      }
      Object.assign(element, { ariaPosInSet: first + offset + 1, ariaSetSize: this.#rows.length });
      this.#views.set(element, { row, shown });
    }
    while (block.children.length > rows.length) block.lastChild.remove();
    block.style.height = "";
    this.#drawn.add(number);
  }

  #empty(number, height) {
    const block = this.list.children[number];
    block.style.height = `${height}px`;
    block.replaceChildren();
    this.#drawn.delete(number);
  }

  #drawAll() {
    this.observer.disconnect();
    for (let number = 0; number < this.list.children.length; number++) this.#draw(number);
  }

  /** Gives the current turn's element, unless the filter hides it. */
  #markCurrent() {
    const old = byId("current-turn");
    old?.removeAttribute("id");
    old?.removeAttribute("aria-selected");
    this.list.removeAttribute("aria-activedescendant");
    const position = this.#rows.indexOf(this.editor.current);
    if (position < 0) return null;
    const number = Math.floor(position / BLOCK_ROWS);
    // The blocks on each side take their true heights now, so that the turn does not jump later.
    for (const near of [number - 1, number, number + 1]) {
      if (this.list.children[near] && !this.#drawn.has(near)) this.#draw(near);
    }
    const element = this.list.children[number].children[position % BLOCK_ROWS];
    Object.assign(element, { id: "current-turn", ariaSelected: true });
    this.list.setAttribute("aria-activedescendant", "current-turn");
    return element;
  }

  #reveal() {
    const { editor, list } = this;
    // A person must see the turn that their keys will label.
    if (this.#rows.length && editor.filter.hidesOthers && !this.#rows.includes(editor.current)) {
      this.#matched.add(editor.current[KEY]);
      this.#update();
    }
    const element = this.#markCurrent();
    if (!element) return;
    const top = element.getBoundingClientRect().top - list.getBoundingClientRect().top;
    if (top < 0 || top + element.offsetHeight > list.clientHeight) {
      list.scrollTop += top - Math.max(0, (list.clientHeight - element.offsetHeight) / 3);
    }
  }

  /** The listed row that is `distance` from the current one, or else the first or the last. */
  neighbour(distance) {
    const position = this.#rows.indexOf(this.editor.current) + distance;
    return this.#rows[Math.max(0, Math.min(position, this.#rows.length - 1))];
  }
}
