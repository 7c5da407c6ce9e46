"""How a study's rows are named and shown, on its page, in LaTeX and in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]
CLASS_PREFIX = "f1_"
DIFFERENCE_PARTS = ("difference", "low", "high", "verdict")


def difference_column(split: str, part: str, reference: str, references: Sequence[str]) -> str:
    """`test_low`, say, for the first reference, and `test_low_against_NAME` for any other."""
    column = f"{split}_{part}"
    return column if reference == references[0] else f"{column}_against_{reference}"


def difference_of(row: Row, split: str, reference: str, references: Sequence[str]) -> Row:
    """The row's `difference` from one of the references, with its `low`, `high` and `verdict`."""
    return {p: row[difference_column(split, p, reference, references)] for p in DIFFERENCE_PARTS}


def percent(value: float | None, absent: str = "–") -> str:
    """A score as papers print it."""
    return absent if value is None else f"{100 * value:.2f}"


def best_of(rows: Sequence[Row], key: str) -> str | None:
    """The column's highest score as it is printed, so that ties are equal. None if it has one."""
    values = [row[key] for row in rows if row[key] is not None]
    return percent(max(values)) if len(values) > 1 else None


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
