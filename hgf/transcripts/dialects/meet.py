"""Google Meet's transcripts, alone or under Gemini's notes: a stamp every minute or so."""

import re

from hgf.data.turn import Turn
from hgf.transcripts.dialects.stamped import read_stamped
from hgf.transcripts.source import Source
from hgf.transcripts.typed import note_heading, text_lines, unmarked

STAMP = re.compile(r"\d\d:\d\d:\d\d")
ENDED = re.compile(rf"(?:Transcription|Meeting) ended after ({STAMP.pattern})")
NOTICE = re.compile(r"\W?This editable transcript was computer generated")


def recognises(source: Source) -> bool:
    likely = (line for line in source.lines if "ended after" in line or "editable" in line)
    return any(ENDED.match(line) or NOTICE.match(line) for line in map(unmarked, likely))


def read(source: Source) -> list[Turn]:
    lines = list(text_lines(source))
    ends = [(n, match[1]) for n, line in enumerate(lines) if (match := ENDED.match(line))]
    if ends:
        lines[ends[-1][0] :] = [ends[-1][1]]
    # Older files open with the notice, and have no stamp for the first five minutes.
    opens = (n for n, line in enumerate(lines[:-1]) if STAMP.fullmatch(line) or NOTICE.match(line))
    first = next(opens, 0)
    note_heading(source, lines[:first])
    return read_stamped(source, ["00:00:00", *(s for s in lines[first:] if not NOTICE.match(s))])
