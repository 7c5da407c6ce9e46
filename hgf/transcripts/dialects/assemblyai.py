"""AssemblyAI's JSON, which counts milliseconds. Other services use its keys, with seconds."""

from collections.abc import Iterable
from typing import Any

from hgf.data.turn import Turn
from hgf.transcripts.dialects.whisper_json import turn_of
from hgf.transcripts.source import Source, field
from hgf.transcripts.timing import counts_milliseconds, from_milliseconds
from hgf.transcripts.words import turns_of_words

LISTS = ("utterances", "sentences", "paragraphs", "words")


def recognises(source: Source) -> bool:
    return bool(_list_name(source.json))


def read(source: Source) -> Iterable[Turn]:
    name = _list_name(source.json)
    entries = map(turn_of, source.json[name])
    parts = [word for word in entries if word.text] if name == "words" else source.limited(entries)
    if "audio_url" in source.json or counts_milliseconds(parts):
        parts = from_milliseconds(parts)
    return turns_of_words(parts) if name == "words" else parts


def _list_name(content: Any) -> str:
    return next((name for name in LISTS if field(content, name, 0, "text") is not None), "")
