"""Our own table, as a transcript: a file, a DataFrame or a list of dicts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from hgf.conversation.channels import on_channel
from hgf.corpora.readers.table import check_rows, clips_of, stated_splits, times_of
from hgf.data.schema import Box, Clip
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.cells import parse_box, parse_channel
from hgf.files.sheets import NO_RESULT, Row, read_rows, rows_of
from hgf.files.text import clean_text, encoding_of, read_text, without_escapes
from hgf.transcripts.dialects import whisper_tsv
from hgf.transcripts.readers import read_turns
from hgf.transcripts.source import Source
from hgf.transcripts.timing import in_seconds

Table: TypeAlias = Path | pd.DataFrame | Iterable[Mapping[str, Any]]
CONTENT = ("text", "media", "audio_clip", "start")
OWN_COLUMNS = ("dialogue", "utterance", "speaker", "text", "start", "end")


@dataclass(frozen=True)
class Place:
    """What only a table can say of a turn."""

    dialogue: str = ""
    clips: tuple[Clip | None, Clip | None] = (None, None)
    region: Box | None = None
    face: Box | None = None
    id: str = ""  # Its `utterance` cell
    others: Mapping[str, str] = field(default_factory=dict)  # Every column but OWN_COLUMNS


def read_table_turns(
    source: Table, media: Path | None, encoding: str | None = None
) -> tuple[list[Turn], list[Place]]:
    """Labels and genders never reach the model. A clip's path starts at the table's folder."""
    if isinstance(source, Path) and source.suffix.lower() == ".tsv":
        encoding = encoding or encoding_of(source)
        if whisper_tsv.recognises(Source(source, read_text(source, encoding))):
            segments = read_turns(source, encoding)
            return segments, [Place()] * len(segments)
    rows = _rows(source, encoding)
    check_rows(rows, labelled=False)
    name, folder = rows[0].path, source.parent if isinstance(source, Path) else Path()
    if media and len({row["media"] for row in rows} - {""}) > 1:
        raise UserError(f"{name} names several media files. Give it without a recording.")
    turns, places = [], []
    for row, dialogue in zip(rows, _dialogues(rows), strict=True):
        text, speaker = (row.parse(column, clean_text) or "" for column in ("text", "speaker"))
        turn = Turn(text, *times_of(row), speaker)
        turns.append(on_channel(turn, row.parse("channel", parse_channel)))
        audio, video = (
            clip and replace(clip, path=(folder / clip.path).absolute().as_posix())
            for clip in clips_of(row)
        )
        clips = (audio if row["audio_clip"] else None, None) if media else (audio, video)
        boxes = row.parse("region", parse_box), row.parse("face", parse_box)
        places.append(
            Place(without_escapes(dialogue), clips, *boxes, _kept(row, "utterance"), _others(row))
        )
    cuts_clips = any(place.clips[1] for place in places)
    return turns if cuts_clips else in_seconds(turns, name), places


def _rows(source: Table, encoding: str | None) -> list[Row]:
    if isinstance(source, Path):
        return read_rows(source, required=(), any_of=CONTENT, encoding=encoding)
    records: Any = source.to_dict("records") if isinstance(source, pd.DataFrame) else source
    rows = rows_of(records, "the transcript")
    if set(CONTENT).isdisjoint(rows[0].columns):
        raise UserError(f"The transcript has none of the columns {', '.join(CONTENT)}. Add one.")
    return rows


def _others(row: Row) -> dict[str, str]:
    return {without_escapes(n): _kept(row, n) for n in row.columns if n not in OWN_COLUMNS}


def _kept(row: Row, column: str) -> str:
    return without_escapes(row.cells.get(column, "").removeprefix(NO_RESULT))


def _dialogues(rows: Sequence[Row]) -> list[str]:
    """One id in two splits is two dialogues, as in a corpus."""
    if not any(row["dialogue"] for row in rows):
        return [""] * len(rows)
    names = [row.required("dialogue") for row in rows]
    pairs = list(zip(stated_splits(list(rows)), names, strict=False))
    return [f"{split}/{name}" for split, name in pairs] if len({*pairs}) > len({*names}) else names
