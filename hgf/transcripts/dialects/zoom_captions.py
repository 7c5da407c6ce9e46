"""Zoom's saved captions: `[Name] 09:15:02`, and the words under it."""

import re
from collections.abc import Iterator

from hgf.compute.progress import note
from hgf.data.turn import Turn
from hgf.transcripts.source import Source
from hgf.transcripts.typed import paragraphs, text_head, text_lines

HEADER = re.compile(r"\[(.{0,120})\] +(\d\d?):(\d\d):(\d\d)")
DAY = 24 * 3600


def recognises(source: Source) -> bool:
    return any(map(HEADER.fullmatch, text_head(source)[:20]))


def read(source: Source) -> list[Turn]:
    note(f"{source.path} gives times of day, so its times count from its first caption.")
    return paragraphs(source, _entries(source))


def _entries(source: Source) -> Iterator[Turn | str]:
    first = None
    for line in text_lines(source):
        if match := HEADER.fullmatch(line):
            time = 3600 * int(match[2]) + 60 * int(match[3]) + int(match[4])
            first = time if first is None else first
            # Past midnight the clock starts again; a caption may also be a little out of order.
            since = time - first + DAY * (time < first - DAY / 24)
            yield Turn("", float(max(0, since)), speaker=match[1].strip())
        else:
            yield line
