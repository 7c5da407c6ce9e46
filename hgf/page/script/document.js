// The rows of a result, and the one way in which they change.
//
// A change is a list of steps, each of which names a row by its key:
//   { key, before, after }                  sets the cells in `after`
//   { key, before: null, after, follows }   adds the row `after` behind the row `follows`
//   { key, before, after: null, follows }   removes the row
// A change can be reversed, kept, or made again in another tab. Making it twice does no harm.

import { idOf, KEY, wordsIn } from "./rows.js";

// These hold lists of words, to which two tabs may each add one.
const LIST_COLUMNS = ["edited", "flags"];

export class ResultDocument {
  constructor(rows) {
    this.replaceRows(rows);
  }

  replaceRows(rows) {
    this.rows = rows;
    this.byKey = new Map();
    const repeats = new Map(); // A user's table may use an id twice.
    for (const row of rows) {
      const id = idOf(row);
      const count = repeats.get(id) ?? 0;
      repeats.set(id, count + 1);
      row[KEY] = count ? `${id}\n${count}` : id;
      this.byKey.set(row[KEY], row);
    }
    this.#renumber();
  }

  positionOf(row) {
    return this.positions.get(row);
  }

  /** The row that is `distance` places further on, if there is one. */
  beside(row, distance) {
    return this.rows[this.positionOf(row) + distance];
  }

  apply(change) {
    for (const { key, before, after, follows } of change) {
      const row = this.byKey.get(key);
      if (!before && !row) this.#insert({ ...after, [KEY]: key }, this.byKey.get(follows));
      else if (row && !after) this.#remove(row);
      else if (row && before) setCells(row, before, after);
    }
  }

  /** Whether the rows are already as this step would leave them. */
  holds({ key, after }) {
    const row = this.byKey.get(key);
    if (!(row && after)) return !(row || after);
    return ["label", "speaker", "text"].every(
      (name) => !(name in after) || row[name] === after[name],
    );
  }

  #insert(row, previous) {
    const later = previous ? this.positionOf(previous) + 1 : this.#firstAfter(row.start);
    this.rows.splice(later, 0, row);
    this.byKey.set(row[KEY], row);
    this.#renumber();
  }

  #firstAfter(time) {
    const position = this.rows.findIndex((row) => row.start > time);
    return position < 0 ? this.rows.length : position;
  }

  #remove(row) {
    this.rows.splice(this.positionOf(row), 1);
    this.byKey.delete(row[KEY]);
    this.#renumber();
  }

  #renumber() {
    this.positions = new Map(this.rows.map((row, position) => [row, position]));
  }
}

export function reversedChange(change) {
  return change.map((step) => ({ ...step, before: step.after, after: step.before })).reverse();
}

function setCells(row, before, after) {
  for (const [column, cell] of Object.entries(after)) {
    if (LIST_COLUMNS.includes(column)) {
      const others = wordsIn(row[column]).filter((word) => !wordsIn(before[column]).includes(word));
      row[column] = [...new Set([...others, ...wordsIn(cell)])].sort().join(" ");
    } else {
      row[column] = cell;
    }
  }
}
