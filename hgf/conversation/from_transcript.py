"""Turns from anything that holds words: a transcript, a table, records, or an earlier result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from hgf.conversation.from_table import (
    holds_result,
    in_todays_format,
    turns_of_result,
    turns_of_table,
)
from hgf.conversation.options import ReadOptions
from hgf.conversation.recording import TABLE_SUFFIXES
from hgf.data.result_columns import Record
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.sheets import Row, read_rows, rows_of
from hgf.files.text import encoding_of, read_text
from hgf.formats import elan, json_rows, page_rows, textgrid, webvtt
from hgf.transcripts.dialects import whisper_tsv
from hgf.transcripts.readers import read_turns
from hgf.transcripts.source import Source

Records: TypeAlias = pd.DataFrame | Iterable[Mapping[str, Any]]
CONTENT = ("text", "media", "audio_clip", "start")  # A table needs one of these columns.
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
    name: str  # For messages
    turns: list[Turn]
    folder: Path  # Where a table's relative paths start
    result_rows: list[Row] | None = None  # If it is a result, the row of each turn


def read_transcript(source: Path | Records, options: ReadOptions) -> Transcript:
    if not isinstance(source, Path):
        return _of_rows(_rows_of_records(source), NAME_OF_RECORDS, Path())

    name = str(source)
    suffix = source.suffix.lower()
    encoding = options.encoding
    if suffix in (*RESULT_READERS, ".tsv"):
        encoding = encoding or encoding_of(source)  # Once, since a guess is told to the user

    if suffix in RESULT_READERS:
        records = RESULT_READERS[suffix](read_text(source, encoding))
        if records:
            return _of_result(rows_of(records, name, verbatim=True), name, source.parent)
    if suffix in TABLE_SUFFIXES and not _is_whispers_tsv(source, encoding):
        rows = read_rows(source, required=(), any_of=CONTENT, encoding=encoding)
        return _of_rows(rows, name, source.parent)
    return Transcript(name, read_turns(source, encoding), source.parent)


def _of_rows(rows: list[Row], name: str, folder: Path) -> Transcript:
    if holds_result(rows):
        return _of_result(rows, name, folder)
    return Transcript(name, turns_of_table(rows, folder), folder)


def _of_result(rows: list[Row], name: str, folder: Path) -> Transcript:
    rows = in_todays_format(rows)
    return Transcript(name, turns_of_result(rows, folder), folder, rows)


def _rows_of_records(source: Records) -> list[Row]:
    records: Any = source.to_dict("records") if isinstance(source, pd.DataFrame) else source
    rows = rows_of(records, NAME_OF_RECORDS, verbatim=True)
    if set(CONTENT).isdisjoint(rows[0].columns):
        raise UserError(f"The transcript has none of the columns {', '.join(CONTENT)}. Add one.")
    return rows


def _is_whispers_tsv(path: Path, encoding: str | None) -> bool:
    if path.suffix.lower() != ".tsv":
        return False
    return whisper_tsv.recognises(Source(path, read_text(path, encoding)))
