"""Which of a table's columns are ours, and which options would read one that is refused."""

import difflib
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hgf.corpora.corpus import Finding
from hgf.errors import UserError
from hgf.files.cells import SPLIT_NAMES, parse_label
from hgf.files.sheets import Row, column_name

COLUMNS = (
    "dialogue", "utterance", "speaker", "text", "media", "start", "end", "label", "split",
    "gender", "channel", "region", "face", "audio_clip", "group", "media_folder",
)  # fmt: skip
REQUIRED = ("dialogue", "speaker")
IDS = ("dialogue", "utterance", "speaker", "group")  # What these are made from keeps its own use.
JOINTS = {"text": " ", "media": "/", "audio_clip": "/", "region": " ", "face": " "}  # Else a hyphen
CUTS = ("start", "end", "channel")
# A table is refused if it seems to hold one of these under another name.
WATCHED = (*CUTS, "text", "media", "speaker")
FOR_TRAINING = ("label", "split")
OTHER_NAMES = {
    "dialogue": ("dialog", "conversation", "conv", "call", "meeting", "chat", "recording"),
    "speaker": ("actor", "character", "participant", "who", "talker", "spk"),
    "start": ("begin", "onset", "from"),
    "end": ("stop", "offset", "to"),
    "text": ("transcript", "transcription", "sentence", "words"),
    "media": ("audio", "video", "file", "filename", "path", "wav"),
    "label": ("emotion", "sentiment"),
    "utterance": ("utt", "turn"),
    "gender": ("sex",),
}
PLACES = ("season", "episode", "session", "scene")  # Those that a table has name a dialogue.
SAMPLE = 50
Columns = Mapping[str, Sequence[str]]  # Ours, and the table's own that make it


def parse_columns(given: Any) -> dict[str, list[str]]:
    """From `corpus.columns`, where several are a list or are joined by +."""
    if not isinstance(given or {}, Mapping):
        raise ValueError("Write it like {text: Utterance, dialogue: Season+Episode}")
    columns = {}
    for key, theirs in (given or {}).items():
        if (ours := column_name(str(key))) not in COLUMNS:
            raise ValueError(f"Our column comes first, and is one of {', '.join(COLUMNS)}")
        parts = theirs if isinstance(theirs, list | tuple) else str(theirs or "").split("+")
        columns[ours] = [str(part).strip() for part in parts if str(part).strip()]
        if ours in REQUIRED and not columns[ours]:
            raise ValueError(f"Name the column that holds the {ours}")
    return columns


def needed(columns: Columns) -> list[str]:
    """The columns that a table must have."""
    theirs = [column_name(part) for parts in columns.values() for part in parts]
    return [*theirs, *(name for name in REQUIRED if name not in columns)]


def renamed(rows: Sequence[Row], columns: Columns) -> list[Row]:
    """One table's rows under our names. It is refused if it lacks a column that is needed."""
    if not (absent := [name for name in needed(columns) if name not in rows[0].columns]):
        return _renamed(rows, columns)
    usable = {
        ours: parts
        for ours, parts in columns.items()
        if {*map(column_name, parts)}.isdisjoint(absent)
    }
    sample = [replace(row, columns=_names(row, usable)) for row in rows[:SAMPLE]]
    written = {column_name(part): part for parts in columns.values() for part in parts}
    raise _refusal(sample, f"no column '{written.get(absent[0], absent[0])}'")


def check_columns(rows: Sequence[Row], labelled: bool) -> list[Finding]:
    """Ignoring `start_time` would give every row the whole recording, so near names stop us."""
    first, guessed = rows[0], _guess(rows[:SAMPLE], labelled)
    for ours in (name for name in guessed if name in (*WATCHED, *FOR_TRAINING)):
        problem = f"a column '{guessed[ours][0]}' but no '{ours}'"
        if labelled:
            raise _refusal(rows[:SAMPLE], problem, f" If it means something else: --column {ours}=")
        raise UserError(
            f"{first.path} has {problem}. Rename it to '{ours}', "
            f"or add an empty '{ours}' column if it means something else."
        )
    return [
        Finding("unknown_column", None, f"{Path(first.path).name}: the column '{n}' is not used.")
        for n in first.columns
        if n not in COLUMNS
    ]


def _names(row: Row, columns: Columns) -> list[str]:
    used = {column_name(part) for parts in columns.values() for part in parts}
    moved = {column_name(part) for ours in columns.keys() - set(IDS) for part in columns[ours]}
    kept = [n for n in row.columns if n not in moved and (n in COLUMNS or n not in used)]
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
            if cell := JOINTS.get(ours, "-").join(filter(None, parts)):
                cells[ours] = cell
            if ours == "dialogue" and ids.setdefault(cell, parts) != parts:
                raise row.error(f"two dialogues would be named {cell}. Join them in another order.")
        result.append(replace(row, columns=names, cells=cells))
    return result


def _refusal(rows: Sequence[Row], problem: str, otherwise: str = "") -> UserError:
    first, guessed = rows[0], _guess(rows, labelled=True)
    options = {
        ours: "+".join(first.headings.get(name, name) for name in theirs)
        for ours, theirs in guessed.items()
    }
    options |= {ours: "NAME" for ours in REQUIRED if ours not in (*first.columns, *options)}
    typed = (f"--column {shlex.quote(f'{ours}={theirs}')}" for ours, theirs in options.items())
    return UserError(
        f"{first.path} has {problem}. Its columns are {first.listed_columns()}.{otherwise}\n"
        f"Say which are ours (corpus.columns), with {' '.join(typed) or '--column OURS=THEIRS'}"
    )


def _guess(rows: Sequence[Row], labelled: bool) -> dict[str, list[str]]:
    """For each of our columns that the table lacks, those that seem to hold it."""
    header = list(rows[0].columns)
    guessed: dict[str, list[str]] = {}
    if "text" not in header and "utterance" in header and _mostly(rows, "utterance", _is_words):
        guessed["text"] = ["utterance"]
        header.remove("utterance")
    unknown = [name for name in header if name not in COLUMNS]
    wanted = (*REQUIRED, "text", "media", *CUTS, *FOR_TRAINING, "utterance", "gender")
    for ours in wanted if labelled else WATCHED:
        nothing_to_cut = labelled and {"media", "audio_clip"}.isdisjoint([*header, *guessed])
        if ours in (*header, *guessed) or (ours in CUTS and nothing_to_cut):
            continue
        near = _near(ours, unknown)[:1]
        if ours == "split":
            near = near or [name for name in unknown if _mostly(rows, name, _is_split)][:1]
        if ours == "dialogue":
            near = near or [name for place in PLACES for name in _named(unknown, [place], True)]
        if near:
            guessed[ours] = near
            unknown = [name for name in unknown if name not in near]
    return {ours: guessed[ours] for ours in COLUMNS if ours in guessed}


def _near(ours: str, unknown: Sequence[str]) -> list[str]:
    near = _named(unknown, [ours], ours in IDS)
    near += [name for name in unknown if name.startswith(ours) or ours in name.split("_")]
    near += difflib.get_close_matches(ours, unknown, cutoff=0.8)
    return near + _named(unknown, OTHER_NAMES.get(ours, ()), ours in IDS)


def _named(unknown: Sequence[str], words: Iterable[str], is_id: bool) -> list[str]:
    ends = ("", "_id", "id") if is_id else ("",)
    return [name for word in words for end in ends if (name := word + end) in unknown]


def _mostly(rows: Sequence[Row], column: str, holds: Callable[[str], bool]) -> bool:
    cells = [cell for row in rows if (cell := row.cells.get(column))]
    return 2 * sum(map(holds, cells)) > len(cells)


def _is_words(cell: str) -> bool:
    return " " in cell or cell.endswith(tuple(".?!…。？！"))


def _is_split(cell: str) -> bool:
    return parse_label(cell[:20]) in SPLIT_NAMES
