"""Zoom's saved captions: `[Name] 09:15:02`, and the words under it."""

import re

from hgf.compute.progress import note
from hgf.data.turn import Turn
from hgf.transcripts.source import Source
from hgf.transcripts.typed.lines import lines_of, unmarked
from hgf.transcripts.typed.turns import turns_of_lines

HEADER = re.compile(r"\[(.{0,120})\] +(\d\d?):(\d\d):(\d\d)")
DAY = 24 * 3600


def recognises(source: Source) -> bool:
    return any(HEADER.fullmatch(unmarked(line)) for line in source.head[:20])


def read(source: Source) -> list[Turn]:
    note(f"{source.path} gives times of day, so its times count from its first caption.")
    lines = lines_of(source)
    first = None
    for line in lines:
        match = HEADER.fullmatch(line.text)
        if not match:
            continue
        time = 3600 * int(match[2]) + 60 * int(match[3]) + int(match[4])
        first = time if first is None else first
        # Past midnight the clock starts again; a caption may also be a little out of order.
        since = time - first + DAY * (time < first - DAY / 24)
        line.stamp = Turn("", float(max(0, since)))
        line.speaker = match[1].strip()
        line.words = ""
    return turns_of_lines(source, lines, left_out=())
