"""Google Meet's transcripts, alone or under Gemini's notes: a stamp every minute or so."""

import re

from hgf.data.turn import Turn
from hgf.transcripts.source import Source
from hgf.transcripts.typed.lines import lines_of, unmarked
from hgf.transcripts.typed.turns import read_lines

STAMP = re.compile(r"\d\d:\d\d:\d\d")
ENDED = re.compile(rf"(?:Transcription|Meeting) ended after ({STAMP.pattern})")
NOTICE = re.compile(r"\W?This editable transcript was computer generated")


def recognises(source: Source) -> bool:
    likely = (line for line in source.lines if "ended after" in line or "editable" in line)
    return any(ENDED.match(line) or NOTICE.match(line) for line in map(unmarked, likely))


def read(source: Source) -> list[Turn]:
    lines = lines_of(source)
    last = len(lines) - 1
    for place, line in enumerate(lines):
        ended = ENDED.match(line.text)
        if ended:
            line.words = ended[1]
            last = place
    # Older files open with the notice, and have no stamp for the first five minutes.
    opening = (
        n for n in range(last) if STAMP.fullmatch(lines[n].text) or NOTICE.match(lines[n].text)
    )
    first = next(opening, 0)
    for line in lines[first : last + 1]:
        if NOTICE.match(line.text):
            line.words = "00:00:00" if line is lines[first] else ""
    kept = [line for line in lines[first : last + 1] if line.words]
    return read_lines(source, kept, left_out=[*lines[:first], *lines[last + 1 :]])
