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
from hgf.errors import UserError
from hgf.files.cells import parse_time

LETTERS_PER_SECOND = 12  # Unhurried speech
SYLLABLE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")  # Each takes as long as three letters.
PAUSE_FOR_THOUGHT: Seconds = 3
LONG_TURN: Seconds = 120
SLOWEST_LETTER: Seconds = 2
LATEST: Seconds = 1e10
FEWEST_LINGERING = 10


def timed(turn: Turn, start: object, end: object = None) -> Turn:
    """The turn with these times, as a file spells them. If they make no sense, it is flagged."""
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
    """Whether times are whole numbers that, as seconds, make a few words last for minutes."""
    spans = [(t.start, t.end) for t in turns if t.start is not None and t.end is not None]
    if not spans or any(time % 1 for span in spans for time in span):
        return False
    lengths = [end - start for start, end in spans]
    letters = sum(len(turn.text) for turn in turns)
    return median(lengths) >= LONG_TURN and sum(lengths) > SLOWEST_LETTER * letters


def from_milliseconds(turns: Sequence[Turn]) -> list[Turn]:
    return [replace(t, start=t.start and t.start / 1000, end=t.end and t.end / 1000) for t in turns]


def in_seconds(turns: Sequence[Turn], source: Path | str) -> list[Turn]:
    """The turns with their times in seconds, for a file that does not state its unit."""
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


def complete_times(turns: Sequence[Turn], keep_wordless: bool = False) -> list[Turn]:
    """If any turn has a time, give every turn a start and an end, from its neighbours if need be.

    A turn with only a start ends where the next one starts, and shares that time with any untimed
    turns between them. If that is far longer than its words take, the rest is silence.

    Args:
        turns: One dialogue, in the file's order.
        keep_wordless: Whether a turn with no words and no end stays, or is a mere stamp and goes.
    """
    if all(turn.start is None for turn in turns):
        return list(turns)
    runs = _runs(turns)
    done: list[Turn] = []
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        if run[0].end is not None:
            done += run
            continue
        spoken = _time_to_say("".join(turn.text for turn in run))
        end = following[0].start if following else None
        start = run[0].start
        if start is None:
            start = (done[-1].end or 0.0) if done else max(0.0, (end or 0.0) - spoken)
        end = end if end is not None and end > start else start + spoken
        estimated = [turn.flagged("time_estimated") for turn in run if turn.text or keep_wordless]
        done += map(_before_silence, share_time(estimated, start, end))
    return done


def ending_at(turn: Turn, earliest: object, end: object) -> Turn:
    """The turn with this end. It starts at `earliest`, or later if that would take in a silence."""
    turn = timed(turn.flagged("time_estimated"), earliest, end)
    if turn.end is not None and _holds_silence(turn):
        return replace(turn, start=round(turn.end - _time_to_say(turn.text), 6))
    return turn


def require_readable_times(turns: Sequence[Turn], source: Path | str) -> None:
    """Refuse a file in which most times are bad. A few bad times only flag their rows."""
    unread = [turn for turn in turns if "time_unreadable" in turn.flags]
    if 2 * len(unread) > len(turns):
        raise UserError(
            f"{source}: most of its times cannot be read or run backwards, first at "
            f"'{unread[0].text[:40]}'. Write a start and then an end, in seconds or as h:mm:ss.mmm."
        )


def _time_to_say(text: str) -> Seconds:
    syllables = len(SYLLABLE.findall(text))
    return (len(text) + 2 * syllables) / LETTERS_PER_SECOND + 1


def _holds_silence(turn: Turn) -> bool:
    """Whether even a slow speaker, with a pause for thought, would have finished sooner."""
    return (turn.end or 0) - (turn.start or 0) > 2 * _time_to_say(turn.text) + PAUSE_FOR_THOUGHT


def _before_silence(turn: Turn) -> Turn:
    if turn.text and turn.start is not None and _holds_silence(turn):
        return replace(turn, end=round(turn.start + _time_to_say(turn.text), 6))
    return turn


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
    ended = []
    for (turn, following), is_late in zip(pairwise(turns), lingers, strict=True):
        ended.append(replace(turn, end=following.start) if is_late else turn)
    return [*ended, turns[-1]]
