"""Times that a file gives in part, wrongly, or in another unit."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import median

from hgf.compute.progress import note
from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.files.cells import parse_time

LETTERS_PER_SECOND = 12  # Unhurried speech
LONG_TURN: Seconds = 120
SLOWEST_LETTER: Seconds = 2
LATEST: Seconds = 1e10
FEWEST_LINGERING = 10


def timed(turn: Turn, start: object, end: object = None) -> Turn:
    """With these times as a file gives them. Where they make no sense, flagged and with none."""
    try:
        first, last = (None if time in (None, "") else _seconds(time) for time in (start, end))
    except (ValueError, OverflowError):
        return turn.flagged("time_unreadable")
    if last is not None and (first is None or last < first):
        return turn.flagged("time_unreadable")
    return replace(turn, start=first, end=last)


def _seconds(time: object) -> Seconds:
    """A time before the start, as shifting subtitles leaves, is the start."""
    text = str(time).strip()
    # 00:00:01:500 is a common slip for 00:00:01,500.
    seconds = parse_time(re.sub(r"(:\d\d):(\d{3})$", r"\1.\2", text.removeprefix("-")))
    if seconds > LATEST:
        raise ValueError(text)
    return 0.0 if text.startswith("-") else seconds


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
    untimed turns between them. One with no words is a mere stamp, and goes.
    """
    if all(turn.start is None for turn in turns):
        return list(turns)
    runs = _runs(turns)
    done: list[Turn] = []
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        if run[0].end is not None:
            done += run
            continue
        spoken = sum(len(turn.text) for turn in run) / LETTERS_PER_SECOND + 1
        end = following[0].start if following else None
        start = run[0].start
        if start is None:
            start = (done[-1].end or 0.0) if done else max(0.0, (end or 0.0) - spoken)
        end = end if end is not None and end > start else start + spoken
        done += share_time([t.flagged("time_estimated") for t in run if t.text], start, end)
    return done


def _runs(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Turns that have no end and lie under one stamp go together."""
    runs: list[list[Turn]] = []
    for turn in turns:
        is_open = runs and runs[-1][0].end is None and turn.end is None
        if is_open and turn.start in (None, runs[-1][0].start):
            runs[-1].append(turn)
        else:
            runs.append([turn])
    return runs


def without_lingering(turns: Sequence[Turn]) -> list[Turn]:
    """YouTube keeps each line on screen while the next is spoken. Its speech ends sooner."""
    lingers = [(a.start or 0) < (b.start or 0) < (a.end or 0) for a, b in pairwise(turns)]
    is_habit = sum(lingers) >= max(FEWEST_LINGERING, len(turns) / 2)
    if not is_habit or any(turn.speaker for turn in turns):
        return list(turns)
    pairs = zip(pairwise(turns), lingers, strict=True)
    return [*(replace(a, end=b.start) if late else a for (a, b), late in pairs), turns[-1]]
