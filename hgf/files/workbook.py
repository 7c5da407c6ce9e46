"""The cells of an xlsx workbook, as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from hgf.errors import UserError
from hgf.files.cells import value_text
from hgf.files.text import require_size

NO_RESULT = "\ufffe"  # Marks a cell that is a fault only if it is read. XML cannot hold it.
Grid = Iterator[tuple[int, list[str]]]  # Each row's number, and its cells


def visible_sheets(path: Path, width: int) -> Iterator[tuple[str, Grid]]:
    """Each visible sheet's title, and its first `width` columns."""
    from openpyxl import load_workbook

    with path.open("rb") as file:
        with _refusing_damage(path):
            require_size(path, sum(part.file_size for part in ZipFile(file).infolist()))
            books = [load_workbook(file, read_only=True, data_only=only) for only in (True, False)]
        for saved, typed in zip(*(book.worksheets for book in books), strict=True):
            if saved.sheet_state == "visible":
                yield saved.title, _rows(path, saved, typed, width)


def _rows(path: Path, saved: Any, typed: Any, width: int) -> Grid:
    """`saved` holds each cell's value, and `typed` its formula if it has one."""
    for sheet in (saved, typed):
        sheet.reset_dimensions()  # Some writers state a wrong size, which would cut rows off.
    rows = saved.iter_rows(max_col=width), typed.iter_rows(max_col=width, values_only=True)
    with _refusing_damage(path):
        for number, (cells, entries) in enumerate(zip(*rows, strict=True), start=1):
            # A cell that is only formatted counts as one, so stop at the last that is filled.
            end = filled = len(entries) - entries.count(None)
            while filled > (seen := end - entries[:end].count(None)):
                end += filled - seen
            yield number, list(map(_cell_text, cells[:end], entries))


def _cell_text(cell: Any, entry: Any) -> str:
    # Words that start with = or - are taken for a formula, which then has no result.
    if entry is not None and (cell.data_type == "e" or (cell.data_type, cell.value) == ("n", None)):
        return f"{NO_RESULT}{entry}"
    return value_text(cell.value)


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    """openpyxl has no error of its own: damage raises whatever its parsers happen to meet."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(
            f"{path} is damaged, cut off, or not an xlsx workbook. Save it again, or as CSV."
        ) from error
