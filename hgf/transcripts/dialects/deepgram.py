"""Deepgram's JSON: its utterances if they were asked for, or else its words."""

from collections.abc import Iterator, Mapping
from typing import Any

from hgf.data.turn import Turn, channel_name
from hgf.transcripts.source import Source, field
from hgf.transcripts.timing import timed
from hgf.transcripts.words import turns_of_words


def recognises(source: Source) -> bool:
    return any(field(source.json, "results", name) for name in ("utterances", "channels"))


def read(source: Source) -> Iterator[Turn]:
    results = source.json["results"]
    channels = results.get("channels") or []

    def turn(text: Any, entry: Mapping[str, Any], channel: int) -> Turn:
        """Each channel numbers its own speakers from 0."""
        names = [channel_name(channel) if len(channels) > 1 else None, entry.get("speaker")]
        speaker = ", ".join(str(name) for name in names if name is not None)
        return timed(Turn(str(text or ""), speaker=speaker), entry.get("start"), entry.get("end"))

    if results.get("utterances"):
        for utterance in results["utterances"]:
            yield turn(utterance.get("transcript"), utterance, utterance.get("channel", 0))
        return
    for number, channel in enumerate(channels):
        words = field(channel, "alternatives", 0, "words") or []
        yield from turns_of_words(
            turn(w.get("punctuated_word", w["word"]), w, number) for w in words
        )
