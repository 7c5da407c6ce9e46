"""JSON from Whisper, WhisperX, whisper.cpp and transformers' pipeline, or any list of segments."""

from collections.abc import Mapping
from typing import Any

from hgf.data.turn import Turn
from hgf.transcripts.names import with_names
from hgf.transcripts.source import Source
from hgf.transcripts.timing import in_seconds, timed

LISTS = ("segments", "chunks", "transcription")
STARTS = ("start", "start_time", "starttime", "begin", "from")
ENDS = ("end", "end_time", "endtime", "stop", "to")
SPEAKERS = ("speaker", "speaker_id", "speaker_label", "speaker_name", "speakername")


def recognises(source: Source) -> bool:
    segments = _segments(source)
    return isinstance(segments, list) and (
        not segments or any("text" in _lower(s) for s in segments)
    )


def read(source: Source) -> list[Turn]:
    return with_names(in_seconds(source.limited(map(turn_of, _segments(source))), source.path))


def turn_of(entry: Any) -> Turn:
    segment = _lower(entry)
    text, speaker = _first(segment, ("text",)), _first(segment, SPEAKERS)
    turn = Turn(str(text).strip(), speaker=str(speaker).strip())
    clock = segment.get("timestamps") or segment.get("timestamp") or segment
    if isinstance(clock, Mapping):
        return timed(turn, _first(clock, STARTS), _first(clock, ENDS))
    return timed(turn, *clock[:2]) if isinstance(clock, list) else timed(turn, clock)


def _segments(source: Source) -> Any:
    return _first(_lower(source.json), LISTS) if isinstance(source.json, dict) else source.json


def _lower(entry: Any) -> dict[str, Any]:
    return {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}


def _first(entry: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    return next((entry[key] for key in keys if entry.get(key) is not None), "")
