"""A study's tables, for a paper. They need the booktabs package."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}  # Or they could belong to the \\ before them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
)
SCORES = {"accuracy": "Acc.", "unweighted_accuracy": "UA", "macro_f1": "Macro F1"}
LONG_NAME = 18
Row = Mapping[str, Any]


def to_latex(rows: Sequence[Row], name: str, title: str, remarks: str) -> str:
    """Two tables: `tab:NAME` has the scores, and `tab:NAME-classes` each class's F1."""
    columns = {head: [_percent(row[f"test_{s}"]) for row in rows] for s, head in SCORES.items()}
    columns["Weighted F1"] = [_with_spread(row) for row in rows]
    legend = "UA is unweighted accuracy."
    if len(rows) > 1:
        columns[r"Difference [95\%]"] = [_difference(row) for row in rows]
        legend += " The row with the highest weighted F1 is bold."
    if any(row["published_weighted_f1"] for row in rows):
        columns["Publ."] = [_percent(row["published_weighted_f1"]) for row in rows]
    keys = [key for key in rows[0] if key.startswith("f1_")]
    classes = {_text(key[3:]): [_percent(row.get(key)) for row in rows] for key in keys}
    label = "tab:" + re.sub(r"[^A-Za-z0-9]+", "-", name)
    return "\n".join(
        [
            _table(rows, columns, f"{title}, on test. {legend} {remarks}".strip(), label),
            _table(rows, classes, f"{title}: F1 of each class, on test.", f"{label}-classes"),
        ]
    )


def _table(rows: Sequence[Row], columns: Mapping[str, list[str]], caption: str, label: str) -> str:
    best = max(row["test_weighted_f1"] for row in rows) if len(rows) > 1 else None
    body = []
    for row, *cells in zip(rows, *columns.values(), strict=True):
        name = _text(row["variant"])
        wrapped = rf"\parbox[t]{{9em}}{{\raggedright {name}\strut}}"
        cells = [wrapped if len(row["variant"]) > LONG_NAME else name, *cells]
        bold = row["test_weighted_f1"] == best
        body.append(" & ".join(rf"\textbf{{{c}}}" if bold else c for c in cells) + r" \\")
    lines = [
        r"\begin{table*}",
        r"\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_text(caption)}}}",
        rf"\label{{{label}}}\smallskip",
        r"\makebox[\linewidth]{%",  # Centred, even if it is wider than the text
        rf"\begin{{tabular}}{{l{'r' * len(columns)}}}",
        *(r"\toprule", " & ".join(["", *columns]) + r" \\", r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _with_spread(row: Row) -> str:
    score, spread = _percent(row["test_weighted_f1"]), row["test_weighted_f1_sd"]
    return score if spread is None else rf"{score} $\pm$ {_percent(spread)}"


def _difference(row: Row) -> str:
    parts = (row[f"test_{part}"] for part in ("difference", "low", "high"))
    value, *bounds = [f"${100 * x:+.2f}$" for x in parts if x is not None] or ["--"]
    return f"{value} [{', '.join(bounds)}]" if bounds else value


def _percent(value: float | None) -> str:
    return "--" if value is None else f"{100 * value:.2f}"


def _text(text: str) -> str:
    return text.translate(ESCAPES)
