"""JSON from Whisper, WhisperX, whisper.cpp and transformers' pipeline, and hgf's own."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hgf.data.schema import Seconds
from hgf.errors import UserError
from hgf.files.cells import parse_time
from hgf.transcripts.names import with_names
from hgf.transcripts.turn import Turn

LISTS = ("segments", "chunks", "transcription")


def read_segments(path: Path, text: str) -> list[Turn]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON: {error}.") from error
    if isinstance(content, dict):
        content = next((value for key, value in content.items() if key.lower() in LISTS), None)
    if not isinstance(content, list):
        raise UserError(f"{path} has no list of 'segments', as Whisper's JSON does.")
    turns = []
    for number, segment in enumerate(content, start=1):
        try:
            turns.append(_turn(segment))
        except (ValueError, TypeError) as error:
            raise UserError(f"{path}, segment {number}: {error}") from error
    return with_names(turns)


def _turn(entry: Any) -> Turn:
    segment = {key.lower(): value for key, value in entry.items()} if type(entry) is dict else {}
    if not isinstance(segment.get("text"), str):
        raise ValueError("it has no 'text'.")
    start, end = map(_seconds, _times(segment))
    if (start is None) != (end is None):
        raise ValueError("it needs both a start and an end, or neither.")
    if start is not None and end is not None and end < start:
        raise ValueError("it ends before it starts.")
    speaker = segment.get("speaker")
    return Turn(
        segment["text"].strip(), start, end, "" if speaker is None else str(speaker).strip()
    )


def _times(segment: Mapping[str, Any]) -> list[Any]:
    if isinstance(clock := segment.get("timestamps"), dict):
        return [clock.get("from"), clock.get("to")]
    return list(segment.get("timestamp") or [segment.get("start"), segment.get("end")])


def _seconds(value: Any) -> Seconds | None:
    try:
        return None if value is None else parse_time(str(value).strip())
    except ValueError as error:
        raise ValueError(f"{str(value)[:40]!r} is not a time. {error}") from error
