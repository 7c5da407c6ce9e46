"""A transcript copied from a recording's page, as Zoom's: a name, a time and words, a line each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hgf.data.turn import Turn
from hgf.transcripts.names import are_name_lines, could_be_name_line, looks_like_name
from hgf.transcripts.source import Source
from hgf.transcripts.timing import timed
from hgf.transcripts.typed import CLOCK, paragraphs, text_head, text_lines

STAMP = re.compile(CLOCK)
PICTURE = "user avatar"  # What the browser copies for each portrait


def recognises(source: Source) -> bool:
    lines = [line for line in text_head(source) if line != PICTURE]
    stamps = [n for n, line in enumerate(lines) if STAMP.fullmatch(line)]
    names = _names(lines)
    said = list(names.values())
    # Zoom names only the first of a speaker's run of turns.
    turns = len(said) if len(set(said)) < len(said) else len(stamps)
    return bool(stamps) and stamps[0] - 1 in names and are_name_lines(said, turns)


def read(source: Source) -> list[Turn]:
    return paragraphs(source, _entries([line for line in text_lines(source) if line != PICTURE]))


def _entries(lines: Sequence[str]) -> Iterator[Turn | str]:
    names, speaker = _names(lines), ""
    for number, line in enumerate(lines):
        if STAMP.fullmatch(line):
            yield timed(Turn("", speaker=speaker), line)
        elif number in names:
            speaker = line
        else:
            yield line


def _names(lines: Sequence[str]) -> dict[int, str]:
    """By line. The only line between two stamps is words."""
    stamps = {number for number, line in enumerate(lines) if STAMP.fullmatch(line)}
    above = {n - 1: lines[n - 1] for n in sorted(stamps) if n and n - 2 not in stamps}
    counts = Counter(filter(could_be_name_line, above.values()))
    return {n: s for n, s in above.items() if counts[s] > 1 or (counts[s] and looks_like_name(s))}
