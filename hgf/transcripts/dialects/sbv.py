"""YouTube's SBV: `0:00:00.500,0:00:02.500`, and the words under it."""

import re
from collections.abc import Iterator

from hgf.data.turn import Turn
from hgf.transcripts.cues import cues_under, turns_of_cues
from hgf.transcripts.source import Source
from hgf.transcripts.timing import timed

TIMES = re.compile(r"(-?\d+:\d\d:\d\d\.\w+) ?, ?(\d+:\S+)")


def recognises(source: Source) -> bool:
    return any(map(TIMES.fullmatch, source.head[:20]))


def read(source: Source) -> list[Turn]:
    return turns_of_cues(source, source.limited(cues_under(source, _entries(source))))


def _entries(source: Source) -> Iterator[Turn | str]:
    for line in filter(None, map(str.strip, source.lines)):
        match = TIMES.fullmatch(line)
        yield from [timed(Turn(""), *match.groups())] if match else line.split("[br]")
