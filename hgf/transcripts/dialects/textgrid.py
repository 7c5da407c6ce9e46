"""Praat's TextGrid files, long and short.

praatio's parser looks for `item [` even inside quotes, so it fails on words that hold it.
"""

import re
from collections.abc import Iterator

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.transcripts.source import Source
from hgf.transcripts.tiers import Tier, turns_of_tiers
from hgf.transcripts.timing import timed

# Praat reads only quoted texts and free-standing numbers. All else, as `xmin =`, is comment.
VALUE = re.compile(r'"((?:[^"]|"")*+)"|(?<![^\s=])(-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)(?!\S)')
Interval = tuple[float, float, str]


def recognises(source: Source) -> bool:
    return source.suffix == ".textgrid" or '"ooTextFile' in source.text[:100]


def read(source: Source) -> list[Turn]:
    found = interval_tiers(source.text)
    if not found:
        raise UserError(f"{source.path} is not a whole TextGrid. Save it from Praat as text.")
    tiers = []
    for name, intervals in found:
        spoken = [(start, end, " ".join(text.split())) for start, end, text in intervals]
        entries = [timed(Turn(text), start, end) for start, end, text in spoken if text]
        tiers.append(Tier(name, "", entries))
    return turns_of_tiers(source, tiers)


def interval_tiers(text: str) -> list[tuple[str, list[Interval]]]:
    """Each interval tier's name and intervals. Empty if the text is not a whole TextGrid."""
    values = (number or quoted.replace('""', '"') for quoted, number in VALUE.findall(text))
    tiers = []
    try:
        _file_type, _object_class, _start, _end, count = _take(values, 5)
        for _ in range(int(count)):
            kind, name, _start, _end, size = _take(values, 5)
            entries = [_take(values, 3 if kind == "IntervalTier" else 2) for _ in range(int(size))]
            if kind == "IntervalTier":
                tiers.append((name, [(float(a), float(b), said) for a, b, said in entries]))
    except (StopIteration, ValueError):
        return []
    is_miscounted = next(values, None) is not None
    return [] if is_miscounted else tiers


def _take(values: Iterator[str], count: int) -> list[str]:
    return [next(values) for _ in range(count)]
