"""What Whisper, whisper.cpp and faster-whisper print: `[00:00.000 --> 00:03.000]  words`."""

import re
from collections.abc import Iterator

from hgf.data.turn import Turn
from hgf.transcripts.cues import cues_under, turns_of_cues
from hgf.transcripts.source import Source
from hgf.transcripts.timing import timed

SEGMENT = re.compile(r"(?:Transcript: )?\[\s*(\d[\w:.,]*) --?> \s*(\d[\w:.,]*)\]\s*(.*)")
LOG = re.compile(r"(?:[a-z]+_\w+|main|real|user|sys)[:\t]|\s*\d+%\||.*Warning: |\s+warnings\.warn")


def recognises(source: Source) -> bool:
    return any(SEGMENT.match(line) for line in source.head)


def read(source: Source) -> list[Turn]:
    return turns_of_cues(source, source.limited(cues_under(source, _entries(source))))


def _entries(source: Source) -> Iterator[Turn | str]:
    """The program's other output is left out, and so is anything after its last paragraph."""
    lines = source.lines
    last = next(n for n in reversed(range(len(lines))) if SEGMENT.match(lines[n].strip()))
    for number, line in enumerate(lines):
        if match := SEGMENT.match(line.strip()):
            yield timed(Turn(""), match[1], match[2])
            yield from filter(None, [match[3]])
        elif number > last and (not line or LOG.match(line)):
            return
        elif line and not LOG.match(line):
            yield line.strip()
