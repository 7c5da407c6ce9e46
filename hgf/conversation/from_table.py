"""Turns from a table: a user's own, or an earlier result."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from hgf.conversation.channels import on_channel
from hgf.conversation.table_columns import under_our_names
from hgf.corpora.columns import Columns
from hgf.corpora.readers.table import (
    clips_of,
    require_times_throughout,
    stated_splits,
    tables_in,
    times_of,
)
from hgf.corpora.result_rows import emotion_was_typed_over
from hgf.data.flags import READING_FLAGS
from hgf.data.result_columns import (
    OF_THE_PERSON,
    OF_THE_TURN,
    is_result,
    is_the_models,
)
from hgf.data.schema import Clip
from hgf.data.turn import Turn
from hgf.files.cells import CHECKED_WORDS, parse_channel, parse_checked, parse_number, parse_time
from hgf.files.sheets import Row
from hgf.files.text import clean_text, without_escapes
from hgf.files.workbook import NO_RESULT
from hgf.transcripts.timing import complete_times, in_seconds, require_readable_times

LANGUAGE_CODE = re.compile("[a-z]{2,3}")


def turns_of_table(rows: list[Row], folder: Path, columns: Columns) -> list[Turn]:
    """A turn for each row of a user's table, in its order.

    Args:
        rows: The rows under the table's own names.
        folder: Where the paths of clips start.
        columns: For each of our columns, the table's own that make it.
    """
    rows = [row for table in tables_in(rows) for row in under_our_names(table, columns)]
    names = rows[0].columns
    has_only_starts = "start" in names and not any(row["end"] or row["media"] for row in rows)
    if not has_only_starts:
        return turns_of_rows(rows, folder)
    untimed = [replace(row, cells=row.cells | {"start": ""}) for row in rows]
    pairs = zip(turns_of_rows(untimed, folder), rows, strict=True)
    turns = [replace(turn, start=row.parse("start", parse_time)) for turn, row in pairs]
    return with_loose_times(turns, rows[0].path)


def with_loose_times(turns: Sequence[Turn], source: Path | str) -> list[Turn]:
    """Estimate the times that each dialogue's turns lack, as for a transcript."""
    completed = []
    for _, dialogue in groupby(turns, key=lambda turn: turn.dialogue):
        completed += complete_times(list(dialogue), keep_wordless=True)
    require_readable_times(completed, source)
    return completed


def turns_of_rows(rows: list[Row], folder: Path) -> list[Turn]:
    """A turn for each row that is already under our names. Clips' paths start at `folder`."""
    require_times_throughout(rows)
    read = ["start", "end", "speaker", "text", "dialogue", "utterance", "label"]
    # A user's columns of these names are ours only if they hold what ours would.
    if all(LANGUAGE_CODE.fullmatch(row["language"] or "en") for row in rows):
        read.append("language")
    if all(row["checked"].casefold() in ("", *CHECKED_WORDS) for row in rows):
        read.append("checked")
    kept = _names_beside_ours([column for column in rows[0].columns if column not in read])

    turns = []
    for row, dialogue in zip(rows, _dialogues(rows), strict=True):
        turn = replace(
            _turn(row, folder, kept),
            dialogue=dialogue,
            language=row["language"] if "language" in read else "",
            checked=row.parse("checked", parse_checked) if "checked" in read else None,
        )
        turns.append(turn)
    cuts_clips = any(turn.video for turn in turns)
    return turns if cuts_clips else in_seconds(turns, rows[0].path)


def turns_of_result(rows: Sequence[Row], folder: Path) -> list[Turn]:
    """A turn for each row of a result, with all that is not the model's."""
    ours = (*OF_THE_TURN, *OF_THE_PERSON)
    kept = {name: name for name in rows[0].columns if name not in ours and not is_the_models(name)}
    turns = []
    for row in rows:
        turn = replace(
            _turn(row, folder, kept),
            flags=tuple(flag for flag in row["flags"].split() if flag in READING_FLAGS),
            language=row["language"],
            arousal=row.parse("arousal", parse_number),
            dialogue=_cell(row, "dialogue"),
            recording=_cell(row, "recording"),
            checked=row.parse("checked", parse_checked),
            edited=tuple(row["edited"].split()),
        )
        if emotion_was_typed_over(row) and not turn.trusted_label:
            turn = replace(turn, label=_cell(row, "emotion"), checked=True)
        turns.append(turn)
    return turns


def in_todays_format(rows: list[Row]) -> list[Row]:
    """In a result of hgf 0.2, a column with one of the names added since is the user's own."""
    columns = rows[0].columns
    if "model" in columns and "checked" in columns:
        return rows
    added = {"language", "arousal", "valence", "model", "edited"}
    names = {name: f"input_{name}" if name in added else name for name in columns}
    renamed = list(names.values())
    return [
        replace(row, columns=renamed, cells={names.get(n, n): c for n, c in row.cells.items()})
        for row in rows
    ]


def holds_result(rows: Sequence[Row]) -> bool:
    return is_result(rows[0].columns)


def _turn(row: Row, folder: Path, kept: dict[str, str]) -> Turn:
    """`kept` maps the columns that only pass through to their names in the result."""
    start, end = times_of(row)
    audio, video = clips_of(row)
    turn = Turn(
        text=row.parse("text", clean_text) or "",
        start=start,
        end=end,
        speaker=row.parse("speaker", clean_text) or "",
        id=_cell(row, "utterance"),
        audio=_located(audio, folder),
        video=_located(video, folder),
        label=_cell(row, "label"),
        columns={name: _cell(row, column) for column, name in kept.items()},
    )
    return on_channel(turn, row.parse("channel", parse_channel))


def _located(clip: Clip | None, folder: Path) -> Clip | None:
    return clip and replace(clip, path=(folder / clip.path).absolute().as_posix())


def _cell(row: Row, column: str) -> str:
    """As text, even if it is a formula with no result."""
    return without_escapes(row.cells.get(column, "").removeprefix(NO_RESULT))


def _names_beside_ours(columns: Sequence[str]) -> dict[str, str]:
    """A column that is named like one of a result's gets the prefix `input_`."""
    names: dict[str, str] = {}
    for column in columns:
        name = without_escapes(column)
        while name in (*OF_THE_TURN, *OF_THE_PERSON, *names.values()) or is_the_models(name):
            name = f"input_{name}"
        names[column] = name
    return names


def _dialogues(rows: Sequence[Row]) -> list[str]:
    """One id in two splits is two dialogues, as in a corpus."""
    if not any(row["dialogue"] for row in rows):
        return [""] * len(rows)
    names = [without_escapes(row.required("dialogue")) for row in rows]
    pairs = list(zip(stated_splits(list(rows)), names, strict=False))
    if len(set(pairs)) > len(set(names)):
        return [f"{split}/{name}" for split, name in pairs]
    return names
