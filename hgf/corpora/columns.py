"""Which of a table's columns are ours, and which options would read one that is refused."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hgf.commands import quote
from hgf.corpora.corpus import Finding
from hgf.corpora.likely_columns import (
    COLUMNS,
    CUTS,
    IDS,
    OURS,
    REQUIRED,
    SAMPLE,
    guess_columns,
)
from hgf.errors import UserError
from hgf.files.column_names import column_name
from hgf.files.sheets import Row

JOINTS = {"text": " ", "media": "/", "audio_clip": "/", "region": " ", "face": " "}  # Else a hyphen
# A table is refused if it seems to hold one of these under another name.
WATCHED = (*CUTS, "text", "media", "speaker", "label", "split")
Columns = Mapping[str, Sequence[str]]  # Each of our columns, with the table's own that make it


def parse_columns(given: Any, required: Sequence[str] = REQUIRED) -> dict[str, list[str]]:
    """Check `corpus.columns` or `--column`, where several columns are a list or are joined by +.

    Args:
        given: A mapping from our names to theirs, or None.
        required: Our columns that may not be mapped to nothing.
    """
    if not isinstance(given or {}, Mapping):
        raise ValueError("Write it like {text: Utterance, dialogue: Season+Episode}")
    columns = {}
    for key, theirs in (given or {}).items():
        ours = column_name(str(key))
        if ours not in OURS:
            raise ValueError(f"Our column comes first, and is one of {', '.join(OURS)}")
        parts = theirs if isinstance(theirs, list | tuple) else str(theirs or "").split("+")
        columns[ours] = [str(part).strip() for part in parts if str(part).strip()]
        if ours in required and not columns[ours]:
            raise ValueError(f"Name the column that holds the {ours}")
    return columns


def needed(columns: Columns, required: Sequence[str] = REQUIRED) -> list[str]:
    """The columns that a table must have: those that are mapped, and the rest of `required`."""
    theirs = [column_name(part) for parts in columns.values() for part in parts]
    return [*theirs, *(name for name in required if name not in columns)]


def renamed(rows: Sequence[Row], columns: Columns, required: Sequence[str] = REQUIRED) -> list[Row]:
    """One table's rows under our names. It is refused if it lacks a column that is needed."""
    absent = [name for name in needed(columns, required) if name not in rows[0].columns]
    if not absent:
        return _renamed(rows, columns)
    usable = {}
    written: dict[str, str] = {}
    for ours, parts in columns.items():
        written |= {column_name(part): part for part in parts}
        if {*map(column_name, parts)}.isdisjoint(absent):
            usable[ours] = parts
    sample = [replace(row, columns=_names(row, usable)) for row in rows[:SAMPLE]]
    guessed = guess_columns(sample, for_training=bool(required))
    guessed |= {ours: ["NAME"] for ours in required if ours not in (*sample[0].columns, *guessed)}
    raise refusal(sample[0], f"no column '{written.get(absent[0], absent[0])}'", guessed)


def refuse_near_names(rows: Sequence[Row], guessed: Columns) -> None:
    """Ignoring `start_time` would give every row the whole recording, so near names stop us."""
    for ours, theirs in guessed.items():
        if ours in WATCHED:
            problem = f"a column '{theirs[0]}' but no '{ours}'"
            raise refusal(
                rows[0], problem, guessed, f" If it means something else: --column {ours}="
            )


def unknown_columns(first: Row) -> list[Finding]:
    """A finding for each column of this row's table that a corpus does not use."""
    table = Path(first.path).name
    return [
        Finding("unknown_column", None, f"{table}: the column '{name}' is not used.")
        for name in first.columns
        if name not in OURS
    ]


def refusal(first: Row, problem: str, guessed: Columns, remark: str = "") -> UserError:
    """An error that lists the table's columns, and ends with the options for those `guessed`."""
    typed = " ".join(option(first, ours, theirs) for ours, theirs in guessed.items())
    return UserError(
        f"{first.path} has {problem}. Its columns are {first.listed_columns()}.{remark}\n"
        "Say which are ours (`columns` in Python, corpus.columns in a workspace), with "
        f"{typed or '--column OURS=THEIRS'}"
    )


def option(first: Row, ours: str, theirs: Sequence[str]) -> str:
    """One `--column` as it is typed in a shell, with the names as the file spells them."""
    headings = "+".join(first.headings.get(name, name) for name in theirs)
    return f"--column {quote(f'{ours}={headings}')}"


def _names(row: Row, columns: Columns) -> list[str]:
    """The columns after mapping. One of ours that makes an id keeps its own use too."""
    gone = set()
    for ours, parts in columns.items():
        names = {column_name(part) for part in parts}
        gone |= names - set(COLUMNS) if ours in IDS else names
    kept = [name for name in row.columns if name not in gone]
    return list(dict.fromkeys([*kept, *columns]))


def _renamed(rows: Sequence[Row], columns: Columns) -> list[Row]:
    if not columns:
        return list(rows)
    names = _names(rows[0], columns)
    kept = [name for name in names if name not in columns]
    sources = {ours: [*map(column_name, parts)] for ours, parts in columns.items()}
    ids: dict[str, list[str]] = {}
    result = []
    for row in rows:
        cells = {name: row.cells[name] for name in kept if name in row.cells}
        for ours, theirs in sources.items():
            parts = [row.required(name) if ours == "dialogue" else row[name] for name in theirs]
            cell = JOINTS.get(ours, "-").join(filter(None, parts))
            if cell:
                cells[ours] = cell
            if ours == "dialogue" and ids.setdefault(cell, parts) != parts:
                raise row.error(f"two dialogues would be named {cell}. Join them in another order.")
        result.append(replace(row, columns=names, cells=cells))
    return result
