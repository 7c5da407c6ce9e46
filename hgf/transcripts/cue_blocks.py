"""Blocks of lines under `start --> end`, as SRT, WebVTT and Teams write them.

pysubs2 drops voice tags, and runs cue ids and notes into the cue before.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from hgf.files.text import note_left_out
from hgf.transcripts.source import Source

ARROW = re.compile(
    r"\s*(?P<start>-?\d{1,4}:\S{1,20}?)\s*(?P<arrow>-{1,3} ?>|[–—]>|→)\s*(?P<end>\S{0,24})"
    r"(?:\s+[A-Za-z]\w*:\S+)*(?P<words>.*)"
)
ASIDES = ("NOTE", "STYLE", "REGION", "WEBVTT")


class Block(NamedTuple):
    """A cue's times as the file spells them, and its lines."""

    start: str
    end: str
    lines: list[str]


def timing(line: str) -> re.Match[str] | None:
    """The line's times, if it opens a cue and is not words such as `10:00 -> 11:00 is free`."""
    match = ARROW.match(line)
    if not match:
        return None
    is_exact = re.search(r"[.,]|:.*:", match["start"])
    return match if is_exact or (match["arrow"] == "-->" and not match["words"]) else None


def is_webvtt(source: Source) -> bool:
    return any(line.upper().startswith("WEBVTT") for line in source.head[:10])


def blocks(source: Source) -> Iterator[Block]:
    """Each cue in the file, without its number or id and without WebVTT's notes."""
    lines = source.lines
    is_vtt = is_webvtt(source)
    found = ((place, match) for place, line in enumerate(lines) if (match := timing(line)))
    for (place, match), (following, is_next) in pairwise(chain(found, [(len(lines), None)])):
        assert match
        body = [(n + 1, lines[n].strip()) for n in range(place + 1, following)]
        # Some editors double every line end. A gap then tells nothing.
        if len(body) > 1 and not any(line for _, line in body[::2]) and _doubled(lines, place):
            body = body[1::2]
        # The next cue's number, or in WebVTT any id after a gap
        after_gap = len(body) > 1 and not body[-2][1]
        if is_next and body and (body[-1][1].isdecimal() or (is_vtt and after_gap)):
            body = body[:-1]
        words = [match["words"], *_spoken(source, body, is_vtt)]
        yield Block(match["start"], match["end"], [line for line in words if line.strip()])


def note_heading(source: Source) -> None:
    """Tell of any words above the first cue. WebVTT has a header there, which is not speech."""
    if not is_webvtt(source):
        above = takewhile(lambda line: not timing(line), source.lines)
        note_left_out(source.path, [line for line in above if not line.strip().isdecimal()])


def _doubled(lines: Sequence[str], place: int) -> bool:
    """Whether a blank line also stands before the times. An empty cue's id has none."""
    return not place or not lines[place - 1]


def _spoken(source: Source, body: Sequence[tuple[int, str]], is_vtt: bool) -> Iterator[str]:
    is_aside = False
    has_words = False
    for index, (number, line) in enumerate(body):
        if index and not body[index - 1][1] and line:
            is_aside = is_vtt and line.startswith(ASIDES)
            if has_words and line.isdecimal() and any(words for _, words in body[index + 1 :][:1]):
                raise source.error(
                    number + 1, f"cue {line} has no times like 00:01:02,500 --> 00:01:04,000."
                )
        if line and not is_aside:
            if "-->" in line and re.search(r"\d:\d\d", line):
                raise source.error(number, "write its times like 00:01:02,500 --> 00:01:04,000.")
            has_words = True
            yield line
