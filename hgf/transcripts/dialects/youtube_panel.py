"""YouTube's transcript panel, copied with the words for screen readers: `0:088 secondsWell,`.

A copy without those is ordinary typed text.
"""

import re
from itertools import pairwise

from hgf.data.turn import Turn
from hgf.transcripts.source import Source
from hgf.transcripts.typed.lines import Line, lines_of
from hgf.transcripts.typed.turns import read_lines

STAMP = re.compile(r"(\d{1,2}(?::\d\d){1,2})(.*)")
CHAPTER = re.compile(r"Chapter \d+: .*")


def recognises(source: Source) -> bool:
    pairs = pairwise([*source.head, ""])
    return sum(bool(_said(line) or _is_apart(line, below)) for line, below in pairs) >= 2


def read(source: Source) -> list[Turn]:
    kept: list[Line] = []
    chapters = []
    for line in lines_of(source):
        if CHAPTER.fullmatch(line.text):
            chapters.append(line)
        elif kept and _is_apart(kept[-1].text, line.text):
            kept[-1].text += line.text
        else:
            kept.append(line)
    for line in kept:
        said = _said(line.text)
        if said:
            line.words = f"[{said[0]}] {said[1]}"
    return read_lines(source, kept, left_out=chapters)


def _is_apart(line: str, below: str) -> bool:
    """Some browsers put the time in words on a line of its own."""
    return not _said(line) and bool(_said(line + below))


def _said(line: str) -> tuple[str, str] | None:
    """The stamp and the words, if the same time in words stands between them."""
    match = STAMP.fullmatch(line)
    if not match:
        return None
    parts = zip(reversed(match[1].split(":")), ("second", "minute", "hour"), strict=False)
    spoken = [f"{int(n)} {unit}{'s' * (int(n) != 1)}" for n, unit in parts if int(n)]
    label = ", ".join(reversed(spoken)) or "0 seconds"
    return (match[1], match[2].removeprefix(label)) if match[2].startswith(label) else None
