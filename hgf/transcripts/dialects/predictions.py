"""hgf's own JSON and WebVTT, whose words and speakers are taken as they stand."""

import html
import re
from collections.abc import Iterator

from hgf.data.turn import Turn
from hgf.transcripts.dialects.whisper_json import turn_of
from hgf.transcripts.source import Source, field
from hgf.transcripts.timing import timed

HEADER = "WEBVTT\n\nNOTE Each cue opens with the emotion that hgf gave it.\n"
CUE = re.compile(r"(\S+) --> (\S+)\n(?:<v ([^<>]*)>)?\[[^\[\]]*\] ?(.*)")


def recognises(source: Source) -> bool:
    if source.json is not None:
        return all(field(source.json, 0, key) is not None for key in ("text", "emotion", "flags"))
    return source.text.startswith(HEADER) and all(map(CUE.fullmatch, _cues(source)))


def read(source: Source) -> Iterator[Turn]:
    if source.json is not None:
        yield from map(turn_of, source.json)
        return
    for cue in filter(None, map(CUE.fullmatch, _cues(source))):
        start, end, speaker, text = cue.groups(default="")
        yield timed(Turn(html.unescape(text), speaker=html.unescape(speaker)), start, end)


def _cues(source: Source) -> list[str]:
    return source.text.removeprefix(HEADER).strip().split("\n\n")
