"""CSV whose text stays text when a spreadsheet opens it, and reads back unchanged."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hgf.data.store import write_text
from hgf.files.text import without_escapes

if TYPE_CHECKING:
    from pandas import DataFrame

# Text that already starts with apostrophes gets one more, so that reading can take one off.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(cell: Any) -> Any:
    """A leading apostrophe is the spreadsheets' own mark for 'not a formula'."""
    if not isinstance(cell, str):
        return cell
    text = without_escapes(cell)  # The CSV may be going to a terminal.
    return f"'{text}" if FORMULA.match(text) else text


def unmarked(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def to_csv(table: "DataFrame") -> str:
    return table.map(as_text).to_csv(index=False, float_format="%.6f", lineterminator="\n")


def write_csv(path: Path, table: "DataFrame") -> None:
    write_text(path, to_csv(table))
