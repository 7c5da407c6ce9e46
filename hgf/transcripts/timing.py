"""Times that a file gives in part, wrongly, or in another unit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path
from statistics import median

from hgf.compute.progress import note
from hgf.data.schema import Seconds
from hgf.transcripts.turn import Turn

LETTERS_PER_SECOND = 12  # Unhurried speech
LONG_TURN: Seconds = 120
SLOWEST_LETTER: Seconds = 2


def counts_milliseconds(turns: Sequence[Turn]) -> bool:
    """Whole numbers that, as seconds, would make a few words last for minutes."""
    spans = [(t.start, t.end) for t in turns if t.start is not None and t.end is not None]
    if not spans or any(time % 1 for span in spans for time in span):
        return False
    lengths, letters = [end - start for start, end in spans], sum(len(t.text) for t in turns)
    return median(lengths) >= LONG_TURN and sum(lengths) > SLOWEST_LETTER * letters


def from_milliseconds(turns: Sequence[Turn]) -> list[Turn]:
    return [replace(t, start=t.start and t.start / 1000, end=t.end and t.end / 1000) for t in turns]


def in_seconds(turns: Sequence[Turn], source: Path | str) -> list[Turn]:
    """For a file that does not state its unit."""
    if not counts_milliseconds(turns):
        return list(turns)
    note(f"The times in {source} were read as milliseconds.")
    return from_milliseconds(turns)


def share_time(turns: Sequence[Turn], start: Seconds, end: Seconds) -> list[Turn]:
    """Turns that lie in one stretch get its time in proportion to their words."""
    marks = list(accumulate((len(turn.text) + 1 for turn in turns), initial=0))
    times = [round(start + (end - start) * mark / max(1, marks[-1]), 6) for mark in marks]
    return [
        replace(turn, start=first, end=last)
        for turn, first, last in zip(turns, times, times[1:], strict=False)
    ]


def complete_times(turns: Sequence[Turn]) -> list[Turn]:
    """If any turn has a time, every turn gets a start and an end, from its neighbours if need be.

    A turn with only a start ends where the next one starts, and shares that time with any
    untimed turns between them.
    """
    if all(turn.start is None for turn in turns):
        return [replace(turn, end=None) for turn in turns]
    runs = _runs([_checked(turn) for turn in turns])
    done: list[Turn] = []
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        if run[0].end is not None:
            done += run
            continue
        spoken = sum(len(turn.text) for turn in run) / LETTERS_PER_SECOND + 1
        end = following[0].start if following else None
        start = run[0].start
        if start is None:
            start = done[-1].end or 0.0 if done else max(0.0, (end or 0.0) - spoken)
        end = end if end is not None and end > start else start + spoken
        done += share_time([turn.flagged("time_estimated") for turn in run], start, end)
    return done


def _checked(turn: Turn) -> Turn:
    if turn.start is None:
        return replace(turn, end=None)
    if turn.end is not None and turn.end < turn.start:
        return replace(turn, start=None, end=None).flagged("time_unreadable")
    return turn


def _runs(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Turns that have no end and lie under one stamp go together."""
    numbers, stamp = [0], turns[0].start
    for before, turn in zip(turns, turns[1:], strict=False):
        joins = before.end is None and turn.end is None and turn.start in (None, stamp)
        stamp = stamp if joins else turn.start
        numbers.append(numbers[-1] + (not joins))
    pairs = groupby(zip(numbers, turns, strict=True), key=lambda pair: pair[0])
    return [[turn for _, turn in run] for _, run in pairs]
