"""Rows from a table in any kind of file, however it was saved. Every cell stays text."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from operator import eq
from pathlib import Path
from statistics import median_low
from typing import Any, TypeVar

from hgf.data.schema import Split
from hgf.errors import UserError
from hgf.files.cells import split_named_in, value_text
from hgf.files.column_names import column_name
from hgf.files.records import JSON_SUFFIXES, parse_json, record_lists
from hgf.files.signatures import require_transcript
from hgf.files.spreadsheet import unmarked
from hgf.files.text import MAX_CHARACTERS, note_left_out, read_lines, read_text, trimmed
from hgf.files.word import read_word_file
from hgf.files.workbook import NO_RESULT, Grid, visible_sheets

MAX_ROWS = 500_000
MAX_COLUMNS = 1000
ROWS_ABOVE_HEADER = 50
LISTED_COLUMNS = 30
SEPARATORS = ",;\t|"
Value = TypeVar("Value")
IsHeader = Callable[[Collection[str]], bool]
Top = list[list[str]]  # The first rows of a file in which no header was found


@dataclass(frozen=True)
class Row:
    """One row of a table, which knows its place so that an error can name it."""

    path: Path | str  # Or what to call a sheet, or records that are in no file
    number: int
    columns: Sequence[str]
    cells: dict[str, str]  # Those that are not empty
    headings: Mapping[str, str] = field(default_factory=dict)  # Each column as the file spells it

    def __getitem__(self, column: str) -> str:
        cell = self.cells.get(column, "")
        if cell.startswith(NO_RESULT):
            raise self.error(
                f"{column} is '{cell[1:60]}', a formula with no result. "
                "If it is text, put an apostrophe before it."
            )
        return cell

    def required(self, column: str) -> str:
        if not self[column]:
            raise self.error(f"{column} is empty. Fill it in on every row.")
        return self[column]

    def parse(self, column: str, parser: Callable[[str], Value | None]) -> Value | None:
        """None for an empty cell. The parser's ValueError says what it expected."""
        try:
            return parser(self[column]) if self[column] else None
        except ValueError as error:
            raise self.error(f"{column} is '{self[column][:60]}'. {error}") from error

    def error(self, message: str) -> UserError:
        return UserError(f"{self.path}, row {self.number}: {message}")

    def listed_columns(self) -> str:
        names = [heading[:40] for heading in self.headings.values()]
        return ", ".join(names[:LISTED_COLUMNS]) + ", …" * (len(names) > LISTED_COLUMNS)


class NoHeader(UserError):
    """`rows` are the first few under what is most likely the file's header, if it has one."""

    rows: Sequence[Row] = ()


def read_rows(
    path: Path,
    required: Sequence[str],
    encoding: str | None = None,
    or_header: IsHeader = lambda _: False,
) -> list[Row]:
    """The rows under a table's header. Sheets that are named for splits are one table.

    Args:
        path: A CSV, TSV, xlsx, Word, JSON or JSONL file.
        required: The header is the first row with all these names, in lower_snake_case.
        encoding: The text's encoding, if it is not to be detected.
        or_header: Given a row's names, says whether it will do as the header without `required`.
    """
    rows, top = _read(path, lambda names: set(required) <= set(names) or or_header(names), encoding)
    if rows:
        return rows
    found = _under_likeliest_header(path, top)
    listed = f"Its columns are {found[0].listed_columns()}." if found else "Add one."
    error = NoHeader(f"{path} has no header row with the columns {', '.join(required)}. {listed}")
    error.rows = found
    raise error


def read_any_rows(path: Path, is_header: IsHeader, encoding: str | None = None) -> list[Row]:
    """The rows under the first that `is_header` accepts, or else under the likeliest header."""
    rows, top = _read(path, is_header, encoding)
    if rows and not _is_under_a_value(rows):
        return rows
    if rows:
        _, top = _read(path, lambda _: False, encoding)
    found = _under_likeliest_header(path, top)
    if not found:
        raise UserError(f"{path} holds no rows.")
    return read_rows(path, found[0].columns, encoding)


def _read(path: Path, is_header: IsHeader, encoding: str | None) -> tuple[list[Row], Top]:
    """The rows, or else the top of what is most like a table."""
    require_transcript(path)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        return _from_workbook(path, is_header)
    if suffix == ".docx":
        return _from_word(path, is_header)
    if suffix in JSON_SUFFIXES:
        return _from_json(path, is_header, encoding)
    return _from_text(path, is_header, encoding)


def _is_under_a_value(rows: list[Row]) -> bool:
    """Whether a row was taken for the header because its `type`, say, is `text`."""
    sample = rows[:ROWS_ABOVE_HEADER]
    repeats = sum(row.cells.get("text") == "text" for row in sample)
    return rows[0].number > 2 and 2 * repeats > len(sample)


def rows_of(
    records: Iterable[Mapping[str, Any]], source: str = "the table", verbatim: bool = False
) -> list[Row]:
    """Records from Python or JSON, counted from 1.

    They are tidied as a saved file's rows are, unless `verbatim`. Then a leading apostrophe
    stays, and so does any record that holds a value, even an empty string.
    """
    kept = list(islice(records, MAX_ROWS + 1))
    if not kept or not all(isinstance(record, Mapping) for record in kept):
        raise UserError(f"{source} must be a DataFrame or a list of dicts, with a row or more.")
    keys = list(dict.fromkeys(key for record in kept for key in record))
    if verbatim:
        return _require_some(source, _verbatim_rows(source, keys, kept))
    cells = ([value_text(record.get(key)) for key in keys] for record in kept)
    return _require_some(source, _rows_under(source, [*map(str, keys)], enumerate(cells, start=1)))


def _verbatim_rows(source: str, keys: list[Any], records: list[Mapping[str, Any]]) -> list[Row]:
    headings = _headings(source, [*map(str, keys)])
    names = {key: column_name(str(key)) for key in keys}
    columns = list(headings)
    rows = []
    for number, record in enumerate(records, start=1):
        texts = ((names[key], trimmed(value_text(value))) for key, value in record.items())
        cells = {name: unicodedata.normalize("NFC", text) for name, text in texts if text}
        if cells or any(isinstance(value, str) for value in record.values()):
            rows.append(Row(source, number, columns, cells, headings))
    return rows


def joined(source: Path, tables: Iterable[tuple[Split, list[Row]]]) -> list[Row]:
    """One table from one for each split. A row that names its own split keeps it."""
    rows: list[Row] = []
    for split, table in tables:
        columns = list(dict.fromkeys([*table[0].columns, "split"]))
        rows += [replace(row, columns=columns, cells={"split": split} | row.cells) for row in table]
        _require_few(source, rows)
    return rows


def _from_json(path: Path, is_header: IsHeader, encoding: str | None) -> tuple[list[Row], Top]:
    content = parse_json(path, read_text(path, encoding))
    rows = rows_of(record_lists(path, content, is_header)[0].records(), str(path), verbatim=True)
    if is_header(rows[0].columns):
        return rows, []
    header = [rows[0].headings[name] for name in rows[0].columns]
    below = [[row[name] for name in row.columns] for row in rows[:ROWS_ABOVE_HEADER]]
    return [], [header, *below]


def _from_word(path: Path, is_header: IsHeader) -> tuple[list[Row], Top]:
    document = read_word_file(path)
    table = document.table
    if not table:
        raise UserError(f"{path} is mostly paragraphs, not a table.")
    top = table[: ROWS_ABOVE_HEADER + 1]
    for index, header in enumerate(top):
        if is_header({*map(column_name, header)}):
            beside = [cells for cells in document.blocks if len(cells) != len(header)]
            note_left_out(path, [" ".join(cells) for cells in [*beside, *table[:index]]])
            grid = enumerate(table[index + 1 :], start=index + 2)
            return _require_some(path, _rows_under(path, header, grid)), []
    return [], top


def _from_workbook(path: Path, is_header: IsHeader) -> tuple[list[Row], Top]:
    """The rows, or else the top of the sheet that is most like a table."""
    tables: dict[str, list[Row]] = {}
    tops: list[Top] = []
    for title, grid in visible_sheets(path, MAX_COLUMNS + 1):
        top: Top = []
        tops.append(top)
        for _, cells in islice(grid, ROWS_ABOVE_HEADER + 1):
            top.append(cells)
            if is_header({*map(column_name, cells)}):
                tables[title] = _rows_under(f"{path}, sheet {title}", cells, grid)
                break
    if not tables:
        return [], max(tops, key=lambda top: sum(map(len, top)), default=[])
    tables = {title: rows for title, rows in tables.items() if rows}
    if len(tables) < 2:
        only = _require_some(path, next(iter(tables.values()), []))
        return [replace(row, path=path) for row in only], []
    named = [(split, rows) for title, rows in tables.items() if (split := split_named_in(title))]
    if len(dict(named)) < len(tables):
        raise UserError(
            f"{path} has a table on each of the sheets {', '.join(tables)}. Name them train, dev "
            "and test, put the rows on one sheet, or hide the sheets that are not to be read."
        )
    return joined(path, named), []


def _from_text(path: Path, is_header: IsHeader, encoding: str | None) -> tuple[list[Row], Top]:
    """The rows, split by the separator that is found in the header, or else the file's top."""
    lines = read_lines(path, encoding)
    top = lines[: ROWS_ABOVE_HEADER + 1]
    for index, line in enumerate(top):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            if is_header({column_name(cell.replace('"', "")) for cell in line.split(separator)}):
                grid = _split(path, lines[index:], separator, above=index)
                _, header = next(grid)
                if is_header({*map(column_name, header)}):
                    return _require_some(path, _rows_under(path, header, grid)), []
    shortened = [line[:MAX_CHARACTERS] for line in top]
    splits = [list(csv.reader(shortened, delimiter=s, skipinitialspace=True)) for s in SEPARATORS]
    return [], max(splits, key=_evenness)


def _evenness(top: Top) -> tuple[int, int]:
    """How many rows have the commonest width above one, and that width."""
    widths = Counter(len(cells) for cells in top if len(cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _under_likeliest_header(path: Path, top: Top) -> list[Row]:
    """A title has fewer cells than most rows. With nothing under the header, one empty row."""
    filled = [cells for cells in top if any(cells)]
    if not filled:
        return []
    widths = [sum(map(bool, cells)) for cells in filled]
    first = next(n for n, width in enumerate(widths) if width >= median_low(widths))
    header, *below = filled[first:]
    names = [column_name(heading) for heading in header]
    headings = {name: heading.strip() for name, heading in zip(names, header, strict=True) if name}
    return [
        Row(path, 0, list(headings), dict(zip(names, cells, strict=False)), headings)
        for cells in below or [[]]
    ]


def _headings(path: Path | str, written: list[str]) -> dict[str, str]:
    """Each column's name, and how the file spells it."""
    header = [column_name(heading) for heading in written]
    names = [name for name in header if name]
    if len(names) > MAX_COLUMNS:
        raise UserError(f"{path} is past the limit of {MAX_COLUMNS:,} columns. Remove unused ones.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{path} has two columns named '{twice[0]}'. Rename one.")
    return {name: text.strip() for name, text in zip(header, written, strict=True) if name}


def _rows_under(path: Path | str, written: list[str], grid: Grid) -> list[Row]:
    header = [column_name(heading) for heading in written]
    headings = _headings(path, written)
    names = list(headings)
    rows: list[Row] = []
    for number, raw in grid:
        cells = [unmarked(trimmed(unicodedata.normalize("NFC", cell))) for cell in raw]
        if not any(cells) or _repeats(header, cells):
            continue
        filled = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
        row = Row(path, number, names, filled, headings)
        rows.append(row)
        if any(cells[len(header) :]):
            raise row.error("it has more cells than the header. Quote text that holds a separator.")
        _require_few(path, rows)
    return rows


def _require_few(path: Path | str, rows: list[Row]) -> None:
    if len(rows) > MAX_ROWS:
        raise UserError(f"{path} is past the limit of {MAX_ROWS:,} rows. Split it.")


def _require_some(path: Path | str, rows: list[Row]) -> list[Row]:
    if not rows:
        raise UserError(f"{path} has a header but no rows.")
    return rows


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files joined end to end repeat their header."""
    return len(cells) == len(header) and all(map(eq, map(column_name, cells), header))


def _split(path: Path, lines: list[str], separator: str, above: int) -> Grid:
    ended = (f"{line}\n" for line in lines)
    # Strict, or an unclosed quote would swallow the rows after it.
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    number = above
    try:
        for number, cells in enumerate(reader, start=above + 1):
            yield number, cells
    except csv.Error as error:
        reason = str(error)
        if "field limit" in reason:
            reason = f"a cell is past the limit of {MAX_CHARACTERS:,} characters"
        elif "end of data" in reason:
            reason = "the file is cut off here, or a quote is never closed"
        raise UserError(
            f"{path}, row {number + 1}: {reason}. A cell that opens with a quote must end with "
            "one, and quotes inside it are doubled."
        ) from error
