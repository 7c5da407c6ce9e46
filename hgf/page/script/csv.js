// The rows as CSV, for a page that has no server to write it.

// Text that a spreadsheet would run gets an apostrophe, as in hgf/files/spreadsheet.py.
const FORMULA = /^'*[=+\-@\t\r]/;

export function csvOf(rows) {
  const columns = new Set();
  for (const row of rows) for (const column of Object.keys(row)) columns.add(column);
  const header = [...columns];
  const lines = [header, ...rows.map((row) => header.map((column) => row[column]))];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
  // The mark at the start tells Excel that this is UTF-8.
  return new Blob(["\ufeff", text], { type: "text/csv" });
}

function csvCell(cell) {
  if (typeof cell !== "string") return cell ?? "";
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
