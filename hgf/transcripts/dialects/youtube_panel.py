"""YouTube's transcript panel, copied with the words for screen readers: `0:088 secondsWell,`.

A copy without those is an ordinary stamped file.
"""

import re
from collections.abc import Iterable, Iterator

from hgf.data.turn import Turn
from hgf.transcripts.dialects.stamped import read_stamped
from hgf.transcripts.source import Source
from hgf.transcripts.typed import text_lines

STAMP = re.compile(r"(\d{1,2}(?::\d\d){1,2})(.*)")
CHAPTER = re.compile(r"Chapter \d+: .*")


def recognises(source: Source) -> bool:
    return sum(bool(_said(line)) for line in _joined(source.head)) >= 2


def read(source: Source) -> list[Turn]:
    lines = (line for line in _joined(text_lines(source)) if not CHAPTER.fullmatch(line))
    return read_stamped(source, [part for line in lines for part in _said(line) or [line] if part])


def _joined(lines: Iterable[str]) -> Iterator[str]:
    """Some browsers put the time in words on a line of its own."""
    held = ""
    for line in lines:
        if STAMP.fullmatch(held) and not _said(held) and _said(held + line):
            held += line
        else:
            yield held
            held = line
    yield held


def _said(line: str) -> tuple[str, str] | None:
    """The stamp and the words, if the same time in words stands between them."""
    match = STAMP.fullmatch(line)
    if not match:
        return None
    parts = zip(reversed(match[1].split(":")), ("second", "minute", "hour"), strict=False)
    spoken = [f"{int(n)} {unit}{'s' * (int(n) != 1)}" for n, unit in parts if int(n)]
    label = ", ".join(reversed(spoken)) or "0 seconds"
    return (match[1], match[2].removeprefix(label)) if match[2].startswith(label) else None
