"""Speakers from an RTTM file, as diarisation tools write it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hgf.data.schema import Seconds
from hgf.errors import UserError
from hgf.files.cells import parse_time
from hgf.files.text import read_lines
from hgf.transcripts.turn import Turn


@dataclass(frozen=True)
class Speech:
    speaker: str
    start: Seconds
    end: Seconds


def read_rttm(path: Path, recording: str) -> list[Speech]:
    """Of a file that covers several recordings, the lines for the one with this name."""
    found: dict[str, list[Speech]] = {}
    for number, line in enumerate(read_lines(path), start=1):
        fields = line.split()
        if not fields or fields[0].upper() != "SPEAKER":
            continue
        try:
            start, length = map(parse_time, fields[3:5])
            found.setdefault(fields[1], []).append(Speech(fields[7], start, start + length))
        except (ValueError, IndexError):
            raise UserError(
                f"{path}, line {number}: expected SPEAKER FILE 1 START LENGTH <NA> <NA> NAME."
            ) from None
    if not found:
        raise UserError(f"{path} has no SPEAKER lines, so it is not an RTTM file.")
    if len(found) > 1 and recording not in found:
        raise UserError(f"{path} covers {len(found)} recordings, and none is named '{recording}'.")
    return found.get(recording) or next(iter(found.values()))


def assign_speakers(turns: Sequence[Turn], speech: Sequence[Speech]) -> list[Turn]:
    """Each turn goes to whoever speaks longest during it. If nobody does, it has no speaker."""
    numbers: dict[str, int] = {}
    voices = np.array([numbers.setdefault(part.speaker, len(numbers)) for part in speech])
    starts, ends = np.array([(part.start, part.end) for part in speech]).T
    names, assigned = list(numbers), []
    for turn in turns:
        assert turn.start is not None and turn.end is not None
        shared = (np.minimum(ends, turn.end) - np.maximum(starts, turn.start)).clip(min=0)
        totals = np.bincount(voices, shared)
        assigned.append(replace(turn, speaker=names[totals.argmax()] if totals.any() else ""))
    return assigned
