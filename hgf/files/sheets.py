"""Rows from a CSV, TSV or xlsx file, however it was saved. Every cell stays text."""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from operator import eq
from pathlib import Path
from typing import Any, TypeVar
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from hgf.errors import UserError
from hgf.files.spreadsheet import unmarked
from hgf.files.text import MAX_CHARACTERS, read_lines, require_size, trimmed

MAX_ROWS, MAX_COLUMNS = 500_000, 1000
ROWS_ABOVE_HEADER = 50
SEPARATORS = ",;\t|"
NO_RESULT = "\ufffe"  # Marks a cell that is a fault only if it is read. XML cannot hold it.
Value = TypeVar("Value")
Grid = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    path: Path | str  # Or what to call records that are in no file
    number: int
    columns: Sequence[str]
    cells: dict[str, str]  # Those that are not empty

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


def read_rows(
    path: Path, required: Sequence[str], any_of: Sequence[str] = (), encoding: str | None = None
) -> list[Row]:
    """The rows under the first one that names all of `required`, and one of `any_of` if given.

    Column names come in lower_snake_case.
    """

    def is_header(names: Collection[str]) -> bool:
        return set(required) <= set(names) and (not any_of or not set(any_of).isdisjoint(names))

    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UserError(f"{path}: this kind of workbook cannot be read. Save it as xlsx or CSV.")
    is_workbook = path.suffix.lower() == ".xlsx"
    for grid in _sheets(path) if is_workbook else _delimited(path, is_header, encoding):
        for _, cells in islice(grid, ROWS_ABOVE_HEADER + 1):
            if is_header(header := [_column_name(cell) for cell in cells]):
                return _rows_under(path, header, grid)
    wanted = ", ".join([*required, " or ".join(any_of)] if any_of else required)
    raise UserError(f"{path} has no header row with the columns {wanted}. Add one.")


def rows_of(records: Iterable[Mapping[str, Any]], source: str = "the table") -> list[Row]:
    """Records from Python, as if they had been saved in a file. They count from 1."""
    kept = list(islice(records, MAX_ROWS + 1))
    if not kept or not all(isinstance(record, Mapping) for record in kept):
        raise UserError(f"{source} must be a DataFrame or a list of dicts, with a row or more.")
    keys = list(dict.fromkeys(key for record in kept for key in record))
    cells = ([_value_text(record.get(key)) for key in keys] for record in kept)
    return _rows_under(source, [_column_name(str(key)) for key in keys], enumerate(cells, start=1))


def _value_text(value: Any) -> str:
    from pandas import isna
    from pandas.api.types import is_float, is_list_like

    if is_list_like(value):
        return " ".join(map(_value_text, value))
    if isna(value):
        return ""
    value = value.total_seconds() if isinstance(value, timedelta) else value
    # One empty cell turns a DataFrame's column of whole numbers into floats.
    return str(value).removesuffix(".0") if is_float(value) else str(value)


def _rows_under(path: Path | str, header: list[str], grid: Grid) -> list[Row]:
    names = [name for name in header if name]
    if len(names) > MAX_COLUMNS:
        raise UserError(f"{path} is past the limit of {MAX_COLUMNS:,} columns. Remove unused ones.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"{path} has two columns named '{twice[0]}'. Rename one.")
    rows: list[Row] = []
    for number, raw in grid:
        cells = [unmarked(unicodedata.normalize("NFC", trimmed(cell))) for cell in raw]
        if not any(cells) or _repeats(header, cells):
            continue
        filled = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
        rows.append(row := Row(path, number, names, filled))
        if any(cells[len(header) :]):
            raise row.error("it has more cells than the header. Quote text that holds a separator.")
        if len(rows) > MAX_ROWS:
            raise UserError(f"{path} is past the limit of {MAX_ROWS:,} rows. Split it.")
    if not rows:
        raise UserError(f"{path} has a header but no rows.")
    return rows


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files joined end to end repeat their header."""
    return len(cells) == len(header) and all(map(eq, map(_column_name, cells), header))


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_\ufeff-]+", "_", cell.casefold()).strip("_")


def _delimited(
    path: Path, is_header: Callable[[Collection[str]], bool], encoding: str | None
) -> Iterator[Grid]:
    """The file from each line that could be its header, split by the separator found there."""
    lines = read_lines(path, encoding)
    for index, line in enumerate(lines[: ROWS_ABOVE_HEADER + 1]):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            if is_header({_column_name(cell.replace('"', "")) for cell in line.split(separator)}):
                yield _split(path, lines[index:], separator, above=index)


def _split(path: Path, lines: list[str], separator: str, above: int) -> Grid:
    ended = (f"{line}\n" for line in lines)
    # Strict, or an unclosed quote would swallow the rows after it.
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    number = above
    try:
        for number, cells in enumerate(reader, start=above + 1):
            yield number, cells
    except csv.Error as error:
        too_long = f"a cell is past the limit of {MAX_CHARACTERS:,} characters"
        reason = too_long if "field limit" in str(error) else error
        raise UserError(
            f"{path}, row {number + 1}: {reason}. A cell that opens with a quote must end with "
            "one, and quotes inside it are doubled."
        ) from error


def _sheets(path: Path) -> Iterator[Grid]:
    from openpyxl import load_workbook

    with path.open("rb") as file:
        try:
            require_size(path, sum(part.file_size for part in ZipFile(file).infolist()))
            books = [load_workbook(file, read_only=True, data_only=only) for only in (True, False)]
        except (BadZipFile, KeyError, ParseError) as error:
            raise UserError(f"{path} is not an xlsx workbook. Save it again, or as CSV.") from error
        for saved, typed in zip(*(book.worksheets for book in books), strict=True):
            yield _sheet_rows(path, saved, typed)


def _sheet_rows(path: Path, saved: Any, typed: Any) -> Grid:
    """`saved` holds each cell's value, and `typed` its formula if it has one."""
    for sheet in (saved, typed):
        sheet.reset_dimensions()  # Some writers state a wrong size, which would cut rows off.
    for number, (cells, entries) in enumerate(zip(saved.rows, typed.values, strict=True), start=1):
        yield number, list(map(_cell_text, cells, entries))


def _cell_text(cell: Any, entry: Any) -> str:
    # Words that start with = or - are taken for a formula, which then has no result.
    if entry is not None and (cell.data_type == "e" or (cell.data_type, cell.value) == ("n", None)):
        return f"{NO_RESULT}{entry}"
    value = cell.value.total_seconds() if isinstance(cell.value, timedelta) else cell.value
    return "" if value is None else str(value)
