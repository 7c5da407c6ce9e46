"""Speakers from an RTTM file, as diarisation tools write it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hgf.compute.progress import note
from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.cells import parse_time
from hgf.files.text import printable, read_lines, without_escapes

NUMBER = r"\d{1,9}(?:[.,]\d*)?(?:[eE]-?\d{1,2})?"
# Tools write the names of files and speakers as they are, spaces and all.
LINE = re.compile(
    rf"(?P<file>.+?) \S+ (?P<start>{NUMBER}) (?P<length>{NUMBER}) [^\d\s]\S* \S+ (?P<speaker>.+?)"
    r"(?: (?:<NA>|\d\.\d+))?(?: <NA>)?"
)
MOST_FIELDS = 50


@dataclass(frozen=True)
class Speech:
    """A stretch of time in which one person speaks."""

    speaker: str
    start: Seconds
    end: Seconds


def read_rttm(path: Path, recording: str, encoding: str | None = None) -> list[Speech]:
    """Who speaks when. Of a file that covers several, only the lines for `recording` count."""
    found: dict[str, list[Speech]] = {}
    for number, line in enumerate(read_lines(path, encoding), start=1):
        fields = line.split()
        if not fields or fields[0].upper() != "SPEAKER":
            continue
        match = LINE.fullmatch(" ".join(fields[1:MOST_FIELDS]))
        if not match:
            raise UserError(
                f"{path}, line {number}: expected SPEAKER FILE 1 START LENGTH <NA> <NA> NAME."
            )
        start = parse_time(match["start"])
        length = parse_time(match["length"])
        speech = Speech(without_escapes(match["speaker"]), start, start + length)
        found.setdefault(match["file"], []).append(speech)
    if not found:
        raise UserError(f"{path} has no SPEAKER lines, so it is not an RTTM file.")
    for name in (recording, recording.replace(" ", "_")):
        if name in found:
            return found[name]
    if len(found) > 1:
        raise UserError(f"{path} covers {len(found)} recordings, and none is named '{recording}'.")
    [(name, only)] = found.items()
    note(f"{path} is for '{printable(name)}', not '{recording}'. Check that they belong together.")
    return only


def assign_speakers(turns: Sequence[Turn], speech: Sequence[Speech]) -> list[Turn]:
    """Each turn goes to whoever speaks longest during it. If nobody does, it has no speaker."""
    numbers: dict[str, int] = {}
    voices = np.array([numbers.setdefault(part.speaker, len(numbers)) for part in speech])
    starts, ends = np.array([(part.start, part.end) for part in speech]).T
    names = list(numbers)
    assigned = []
    for turn in turns:
        assert turn.start is not None and turn.end is not None
        shared = (np.minimum(ends, turn.end) - np.maximum(starts, turn.start)).clip(min=0)
        totals = np.bincount(voices, shared)
        assigned.append(replace(turn, speaker=names[totals.argmax()] if totals.any() else ""))
    return assigned
