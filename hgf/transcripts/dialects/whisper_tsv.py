"""Whisper's TSV, which counts milliseconds and quotes nothing: a quote in it is text."""

import re
from collections.abc import Iterator
from itertools import islice

from hgf.data.turn import Turn
from hgf.transcripts.names import with_names
from hgf.transcripts.source import HEAD, Source
from hgf.transcripts.timing import counts_milliseconds, from_milliseconds, timed

HEADER = re.compile(r"\s*start\tend\t(speaker\t)?text *\n")
ROW = re.compile(r"(\d+)\t(\d+)(?:\t(.*))?")
QUOTED = re.compile(r'\t"(?:[^"\n]*"")+[^"\n]*"$', re.MULTILINE)  # As a spreadsheet saves it again


def recognises(source: Source) -> bool:
    if not HEADER.match(source.text) or QUOTED.search(source.text):
        return False
    rows = filter(None, map(str.strip, source.lines))
    is_whole = all(map(ROW.fullmatch, islice(rows, 1, None)))
    return is_whole and counts_milliseconds(list(islice(_rows(source), HEAD)))


def read(source: Source) -> list[Turn]:
    return with_names(from_milliseconds(source.limited(_rows(source))))


def _rows(source: Source) -> Iterator[Turn]:
    has_speakers = "speaker" in source.head[0]
    for match in filter(None, map(ROW.fullmatch, map(str.strip, source.lines))):
        speaker, text = "", match[3] or ""
        if has_speakers:
            speaker, _, text = text.partition("\t")
        yield timed(Turn(text.strip(), speaker=speaker), match[1], match[2])
