"""A result as a table for the terminal."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.files.text import printable
from hgf.formats.webvtt import clock
from hgf.results.result import Answer, Result

WIDTH_OF_A_PIPE = 200


def print_result(result: Result) -> None:
    """Columns with nothing in them are left out."""
    voters = {m for answer in result.answers for m, vote in answer.votes.items() if vote}
    rows = [_cells(turn, answer, show_votes=len(voters) > 1) for turn, answer in result]
    names = [name for name in rows[0] if any(row[name] for row in rows)]

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in names:
        table.add_column(name, overflow="fold", no_wrap=name in ("start", "emotion", "arousal"))
    for row in rows:
        table.add_row(*(printable(row[name]) for name in names))
    width = None if sys.stdout.isatty() else WIDTH_OF_A_PIPE
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def short_clock(time: Seconds | None) -> str:
    """`m:ss.s`, or `h:mm:ss.s` past an hour."""
    if time is None:
        return ""
    return clock(round(time, 1))[:-2].removeprefix("00:").removeprefix("0")


def _cells(turn: Turn, answer: Answer, show_votes: bool) -> dict[str, str]:
    votes = [f"{modality}:{vote}" for modality, vote in answer.votes.items() if vote]
    return {
        "dialogue": turn.dialogue,
        "start": short_clock(turn.start),
        "speaker": turn.speaker,
        "emotion": f"{answer.emotion} {answer.probabilities[answer.emotion]:.0%}",
        "label": turn.trusted_label,
        "arousal": "" if turn.arousal is None else f"{turn.arousal:+.1f}",
        "votes": " ".join(votes) if show_votes else "",
        "text": turn.text,
        "flags": " ".join(answer.flags),
    }
