"""NIST's STM: `file channel speaker start end <labels> words`."""

import re
from collections.abc import Iterator

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.transcripts.source import Source
from hgf.transcripts.timing import timed

LINE = re.compile(r"(\S+)\s+\S+\s+(\S+)\s+(\d\S*)\s+(\d\S*)(?:\s+<[^<>\s]*>)?(.*)")
CHOICES = re.compile(r"\{([^{}/]*)[^{}]*\}")  # `{ um / uh }`
CODES = re.compile(r"<[^<>]*>|\(\d\)|[()%@\\]|ignore_time_segment_in_scoring", re.IGNORECASE)


def recognises(source: Source) -> bool:
    if source.suffix == ".stm":
        return True
    found = [LINE.fullmatch(line) for line in source.head if not line.startswith(";;")]
    return len(found) > 1 and all(m and re.fullmatch(r"\d+\.\d+", m[3]) for m in found)


def read(source: Source) -> Iterator[Turn]:
    recording = None
    for number, line in enumerate(map(str.strip, source.lines), start=1):
        if not line or line.startswith(";;"):
            continue
        match = LINE.fullmatch(line)
        if not match:
            raise source.error(number, "expected FILE CHANNEL SPEAKER START END WORDS.")
        name, speaker, start, end, words = match.groups()
        recording = recording or name
        if name != recording:
            raise UserError(
                f"{source.path} covers several recordings: '{recording}', and '{name}' from line "
                f"{number}. Keep the lines of one."
            )
        words = " ".join(CODES.sub("", CHOICES.sub(r"\1", words)).split())
        yield timed(Turn(words, speaker=speaker), start, end)
