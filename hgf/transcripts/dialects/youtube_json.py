"""YouTube's captions as JSON, from youtube-transcript-api or as yt-dlp's json3."""

from collections.abc import Iterator

from hgf.data.turn import Turn
from hgf.transcripts.cues import Cue, cue_at, turns_of_cues
from hgf.transcripts.source import Source, field

KEYS = {"text", "start", "duration"}


def recognises(source: Source) -> bool:
    first = field(source.json, 0)
    is_list = isinstance(first, dict) and first.keys() == KEYS
    return is_list or field(source.json, "events", 0, "tStartMs") is not None


def read(source: Source) -> list[Turn]:
    return turns_of_cues(source, _cues(source))


def _cues(source: Source) -> Iterator[Cue]:
    if isinstance(source.json, list):
        for entry in source.json:
            start, length = entry.get("start"), entry.get("duration")
            is_number = all(isinstance(time, int | float) for time in (start, length))
            yield cue_at(start, start + length if is_number else None, entry["text"].split("\n"))
        return
    for event in source.json["events"]:
        start, text = event["tStartMs"], "".join(part["utf8"] for part in event.get("segs", []))
        yield cue_at(start / 1000, (start + event.get("dDurationMs", 0)) / 1000, text.split("\n"))
