"""A study's tables, for a paper. They need only the booktabs package.

Each caption says what was scored and how, since a table is read apart from its study.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hgf.evaluation.scores import MACRO_F1_MEANING
from hgf.reporting.latex_text import breakable, escape
from hgf.reporting.study_rows import CLASS_PREFIX, Row, best_of, difference_of, duration, percent

MARKS = {  # For each verdict, its mark and what that means
    "better": ("*", "the interval does not hold zero"),
    "worse": ("*", "the interval does not hold zero"),
    "too few seeds": (r"\dagger", "too few seeds for a verdict"),
    "too few dialogues": (r"\ddagger", "too few dialogues for a verdict"),
}
SPREAD = r"$\pm$ is the standard deviation over seeds, and is not an interval."
# What fits a page of the `article` class, in characters and in lines
NAME_WIDTH = 19
COLUMNS_WIDTH = 66
MOST_LINES = 36


@dataclass(frozen=True)
class Column:
    head: str
    cells: list[str]

    @property
    def width(self) -> int:
        """Roughly, in characters."""
        plain = (re.sub(r"\\[a-z]+|[${}^ .,]", "", cell) for cell in (self.head, *self.cells))
        return max(map(len, plain)) + 3


def to_latex(
    rows: Sequence[Row], references: Sequence[str], name: str, title: str, remarks: str
) -> str:
    """The tables `tab:NAME`, `tab:NAME-details` and `tab:NAME-classes`.

    `rows` were compared with `references`. `remarks` say what the data is, and end each caption.
    """
    label = "tab:" + re.sub(r"[^A-Za-z0-9]+", "-", name)
    names = [row["variant"] for row in rows]
    scored = f"{escape(title)}, on test of {escape(rows[0]['corpus'])}"
    method = "Scores are in percent, as means over seeds, with each epoch chosen on dev."
    if len(rows) > 1:
        method += " The best score in each column is bold."
    tables = {
        label: _scores(rows, references),
        f"{label}-details": _details(rows),
        f"{label}-classes": _classes(rows),
    }
    parts: list[str] = []
    for table_label, (columns, legend) in tables.items():
        caption = f"{scored}. {method} {legend} {escape(remarks)}".strip()
        parts += _floats(names, columns, caption, table_label)
    return "\n".join(parts)


def _scores(rows: Sequence[Row], references: Sequence[str]) -> tuple[list[Column], str]:
    columns = [
        _score_column("Acc.", rows, "test_accuracy"),
        _score_column("UA", rows, "test_unweighted_accuracy"),
        _score_column("Macro F1", rows, "test_macro_f1"),
        _score_column("Weighted F1", rows, "test_weighted_f1"),
    ]
    legend = f"UA is unweighted accuracy. {MACRO_F1_MEANING} {SPREAD}"
    if any(row["published_weighted_f1"] for row in rows):
        cells = [percent(row["published_weighted_f1"], "--") for row in rows]
        columns.append(Column("Publ.", cells))
    if len(rows) == 1:
        return columns, legend
    marks: dict[str, str] = {}
    for number, reference in enumerate(references, start=1):
        symbol = rf"$\Delta_{{{number}}}$" if len(references) > 1 else r"$\Delta$"
        changes = [difference_of(row, "test", reference, references) for row in rows]
        columns.append(Column(rf"{symbol} [95\%]", [_difference(one) for one in changes]))
        legend += f" {symbol} is the difference in weighted F1 from ``{breakable(reference)}''."
        marks |= dict(MARKS[one["verdict"]] for one in changes if one["verdict"] in MARKS)
    legend += " Its interval covers the luck of dialogues and seeds."
    legend += "".join(f" $^{{{mark}}}$: {meaning}." for mark, meaning in marks.items())
    return columns, legend


def _details(rows: Sequence[Row]) -> tuple[list[Column], str]:
    def column(head: str, key: str, show: Callable[[Any], str]) -> Column:
        return Column(head, ["--" if row[key] is None else show(row[key]) for row in rows])

    intervals = []
    for row in rows:
        bounds = [percent(row[f"test_weighted_f1_{end}"], "--") for end in ("low", "high")]
        intervals.append(f"{{[}}{', '.join(bounds)}]")
    columns = [
        _score_column("Dev", rows, "dev_weighted_f1"),
        Column(r"Test, 95\%", intervals),
        _score_column("Shifts", rows, "test_shift_weighted_f1"),
        column("Parameters", "parameters", "{:,}".format),
        column("Training", "train_seconds", duration),
    ]
    hardware = "; ".join(sorted({row["hardware"] for row in rows} - {""}))
    legend = (
        r"Weighted F1 is given on dev, as a 95\% interval on test, and on the test turns where "
        f"the speaker's emotion shifts. {SPREAD} Parameters and training time are for one run, "
        f"without the feature extractors, on {escape(hardware)}."
    )
    return columns, legend


def _classes(rows: Sequence[Row]) -> tuple[list[Column], str]:
    keys = [key for key in rows[0] if key.startswith(CLASS_PREFIX)]
    columns = [_score_column(escape(key.removeprefix(CLASS_PREFIX)), rows, key) for key in keys]
    return columns, "Each column is one class's F1. A dash marks a class that test lacks."


def _score_column(head: str, rows: Sequence[Row], key: str) -> Column:
    best = best_of(rows, key)
    cells = []
    for row in rows:
        cell = percent(row[key], "--")
        if cell == best:
            cell = rf"\textbf{{{cell}}}"
        if row.get(f"{key}_sd") is not None:
            cell += rf" $\pm$ {percent(row[f'{key}_sd'])}"
        cells.append(cell)
    return Column(head, cells)


def _difference(change: Mapping[str, Any]) -> str:
    if change["difference"] is None:
        return "--"
    mark = MARKS[change["verdict"]][0] if change["verdict"] in MARKS else ""
    cell = f"${100 * change['difference']:+.2f}^{{{mark}}}$"
    if change["low"] is not None:
        cell += f" [${100 * change['low']:+.2f}$, ${100 * change['high']:+.2f}$]"
    return cell


def _floats(names: list[str], columns: list[Column], caption: str, label: str) -> Iterator[str]:
    """A table that is too wide for a page is stacked, and one that is too long is continued."""
    groups = _packed([column.width for column in columns], COLUMNS_WIDTH)
    heights = [math.ceil(len(name) / NAME_WIDTH) for name in names]
    for page, places in enumerate(_packed(heights, MOST_LINES // len(groups)), start=1):
        lines = [r"\begin{table*}", r"\footnotesize\setlength{\tabcolsep}{3pt}"]
        lines.append(rf"\caption{{{'Continued. ' if page > 1 else ''}{caption}}}")
        lines.append(rf"\label{{{label}{f'-{page}' if page > 1 else ''}}}")
        for group in groups:
            lines += _tabular(names, [columns[n] for n in group], places)
        yield "\n".join([*lines, r"\end{table*}", ""])


def _tabular(names: list[str], columns: list[Column], places: list[int]) -> list[str]:
    spare = max(0, COLUMNS_WIDTH - sum(column.width for column in columns))
    body = []
    for place in places:
        name = escape(names[place])
        if len(names[place]) > NAME_WIDTH + spare:
            wrapped = rf"\raggedright\hangindent=1em {breakable(names[place])}\strut"
            name = rf"\parbox[t]{{{10 + spare // 2}em}}{{{wrapped}}}"
        body.append(" & ".join([name, *(column.cells[place] for column in columns)]) + r" \\")
    return [
        r"\par\smallskip\makebox[\linewidth]{%",  # Centred, even if it is wider than the text
        rf"\begin{{tabular}}{{l{'r' * len(columns)}}}",
        r"\toprule",
        " & ".join(["", *(column.head for column in columns)]) + r" \\",
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
    ]


def _packed(sizes: Sequence[int], room: int) -> list[list[int]]:
    """The places of `sizes`, in order, in groups that each fit in `room`."""
    groups: list[list[int]] = []
    for place, size in enumerate(sizes):
        if not groups or sum(sizes[n] for n in groups[-1]) + size > room:
            groups.append([])
        groups[-1].append(place)
    return groups
