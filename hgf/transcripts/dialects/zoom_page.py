"""A transcript copied from a recording's page, as Zoom's: a name, a time and words, a line each."""

import re
from collections.abc import Iterator, Sequence

from hgf.transcripts.names import are_name_lines, could_be_name_line
from hgf.transcripts.source import Source
from hgf.transcripts.timing import timed
from hgf.transcripts.turn import Turn
from hgf.transcripts.typed import CLOCK, paragraphs, text_head, text_lines

STAMP = re.compile(CLOCK)
PICTURE = "user avatar"  # What the browser copies for each portrait


def recognises(source: Source) -> bool:
    lines = [line for line in text_head(source) if line != PICTURE]
    stamps = [n for n, line in enumerate(lines) if STAMP.fullmatch(line)]
    names = [lines[n - 1] for n in stamps if _is_name(lines, n - 1)]
    # Zoom names only the first of a speaker's run of turns.
    turns = len(names) if len(set(names)) < len(names) else len(stamps)
    return bool(stamps) and _is_name(lines, stamps[0] - 1) and are_name_lines(names, turns)


def read(source: Source) -> list[Turn]:
    return paragraphs(source, _entries([line for line in text_lines(source) if line != PICTURE]))


def _entries(lines: Sequence[str]) -> Iterator[Turn | str]:
    speaker = ""
    for number, line in enumerate(lines):
        if STAMP.fullmatch(line):
            yield timed(Turn("", speaker=speaker), line)
        elif _is_name(lines, number):
            speaker = line
        else:
            yield line


def _is_name(lines: Sequence[str], number: int) -> bool:
    """The only line between two stamps is words."""
    if not 0 <= number < len(lines) - 1 or (number and STAMP.fullmatch(lines[number - 1])):
        return False
    return bool(STAMP.fullmatch(lines[number + 1])) and could_be_name_line(lines[number])
