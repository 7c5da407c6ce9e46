"""Amazon Transcribe's JSON, which gives words, and their speakers in a list apart."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from hgf.data.turn import Turn
from hgf.transcripts.source import Source, field
from hgf.transcripts.timing import timed
from hgf.transcripts.words import turns_of_words


def recognises(source: Source) -> bool:
    return isinstance(field(source.json, "results", "items"), list)


def read(source: Source) -> Iterator[Turn]:
    results = source.json["results"]
    speakers = {
        item["start_time"]: item["speaker_label"]
        for segment in field(results, "speaker_labels", "segments") or []
        for item in segment["items"]
    }
    for channel in field(results, "channel_labels", "channels") or [results]:
        yield from turns_of_words(_words(channel, speakers))


def _words(channel: Mapping[str, Any], speakers: Mapping[str, str]) -> list[Turn]:
    words: list[Turn] = []
    for item in channel["items"]:
        text = str(field(item, "alternatives", 0, "content") or "")
        start = item.get("start_time")
        if item.get("type") != "punctuation":
            speaker = (
                item.get("speaker_label") or speakers.get(start) or channel.get("channel_label")
            )
            words.append(timed(Turn(text, speaker=str(speaker or "")), start, item.get("end_time")))
        elif words:
            words[-1] = replace(words[-1], text=words[-1].text + text)
    return words
