"""Turns from anything that holds words: a transcript, a table, records, or an earlier result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from hgf.compute.progress import note
from hgf.conversation.from_json import turns_of_json
from hgf.conversation.from_table import (
    holds_result,
    in_todays_format,
    turns_of_result,
    turns_of_table,
)
from hgf.conversation.options import ReadOptions
from hgf.conversation.recording import TABLE_SUFFIXES
from hgf.conversation.table_columns import is_header
from hgf.corpora.columns import Columns, parse_columns
from hgf.data.result_columns import Record
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.column_names import USUAL, usual_names
from hgf.files.sheets import Row, read_any_rows, rows_of
from hgf.files.signatures import require_transcript
from hgf.files.text import encoding_of, read_text
from hgf.files.word import read_word_file
from hgf.formats import elan, json_rows, page_rows, textgrid, webvtt
from hgf.transcripts.dialects import whisper_tsv
from hgf.transcripts.readers import json_dialect, read_turns
from hgf.transcripts.source import Source

Records: TypeAlias = pd.DataFrame | Iterable[Mapping[str, Any]]
NAME_OF_RECORDS = "the transcript"
RESULT_READERS: dict[str, Callable[[str], list[Record] | None]] = {
    ".json": json_rows.read,
    ".vtt": webvtt.read,
    ".eaf": elan.read,
    ".textgrid": textgrid.read,
    ".html": page_rows.read,
    ".htm": page_rows.read,
}


@dataclass(frozen=True)
class Transcript:
    """The turns that a file or a list of records holds."""

    name: str  # For messages
    turns: list[Turn]
    folder: Path  # Where a table's relative paths start
    result_rows: list[Row] | None = None  # If it is a result, the row of each turn


def read_transcript(source: Path | Records, options: ReadOptions) -> Transcript:
    """Read a file or records of any kind. Of `options`, the encoding and the columns count."""
    try:
        columns = parse_columns(options.columns, required=())
    except ValueError as error:
        raise UserError(f"The columns cannot be mapped as they are given. {error}.") from error
    if not isinstance(source, Path):
        records: Any = source.to_dict("records") if isinstance(source, pd.DataFrame) else source
        rows = rows_of(records, NAME_OF_RECORDS, verbatim=True)
        return _of_rows(rows, NAME_OF_RECORDS, Path(), columns)

    require_transcript(source)
    suffix = source.suffix.lower()
    if suffix == ".xlsx":
        return _of_table(source, columns)
    if suffix == ".docx":
        return _of_word_file(source, columns)
    encoding = options.encoding or encoding_of(source)  # Once, since a guess is told to the user
    text = Source(source, read_text(source, encoding))
    is_whispers = suffix == ".tsv" and not columns and whisper_tsv.recognises(text)
    if suffix in TABLE_SUFFIXES and not is_whispers:
        return _of_table(source, columns, encoding)
    return _saved_result(text) or _of_text(text, columns)


def _saved_result(source: Source) -> Transcript | None:
    if source.suffix not in RESULT_READERS:
        return None
    try:
        records = RESULT_READERS[source.suffix](source.text)
    except (ValueError, TypeError, AttributeError) as error:
        raise UserError(f"{source.path} is a result that is damaged: {error}.") from error
    if not records:
        return None
    name = str(source.path)
    return _of_result(rows_of(records, name, verbatim=True), name, source.path.parent)


def _of_text(source: Source, columns: Columns) -> Transcript:
    if source.json is not None and (columns or not json_dialect(source)):
        turns = turns_of_json(source, columns)
    else:
        turns = read_turns(source)
        if columns:
            note(f"{source.path} is not a table, so no column was mapped.")
    return Transcript(str(source.path), turns, source.path.parent)


def _of_word_file(path: Path, columns: Columns) -> Transcript:
    """A table with no header is read as typed text, with a tab between a name and its words."""
    document = read_word_file(path)
    if document.table and (columns or _has_header(document.table)):
        return _of_table(path, columns)
    try:
        return _of_text(Source(path, document.text), columns)
    except UserError:
        if not document.table:
            raise
    return _of_table(path, columns)


def _has_header(table: list[list[str]]) -> bool:
    """`Participant` may head the first column, or be the first to speak."""
    first, *below = table
    is_named = any(usual_names(ours, first) for ours in USUAL)
    is_short = all(len(cell.split()) <= 4 and not cell.endswith((".", "?", "!")) for cell in first)
    return is_named and is_short and bool(below) and first[0] not in [row[0] for row in below[:3]]


def _of_table(path: Path, columns: Columns, encoding: str | None = None) -> Transcript:
    rows = read_any_rows(path, lambda names: is_header(names, columns), encoding)
    return _of_rows(rows, str(path), path.parent, columns)


def _of_rows(rows: list[Row], name: str, folder: Path, columns: Columns) -> Transcript:
    if holds_result(rows):
        return _of_result(rows, name, folder)
    return Transcript(name, turns_of_table(rows, folder, columns), folder)


def _of_result(rows: list[Row], name: str, folder: Path) -> Transcript:
    rows = in_todays_format(rows)
    return Transcript(name, turns_of_result(rows, folder), folder, rows)
