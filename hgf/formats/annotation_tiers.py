"""A result as tiers of timed text, which is how ELAN and Praat hold anything."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hgf.data.result_columns import Record
from hgf.data.schema import Seconds
from hgf.formats.timed import one_line, pack_unshown, unpack_unshown

NOBODY = "(no speaker)"
LANE_NUMBER = re.compile(r" #\d+$")
SHOWN_COLUMNS = ("emotion", "label", "flags")  # Each has a tier, such as `Ann - emotion`.
UNSHOWN = "hgf"  # The tier that carries the other columns


class Interval(NamedTuple):
    start: Seconds
    end: Seconds
    text: str


@dataclass
class Lane:
    """Turns of one speaker that do not overlap, as a tier's intervals must not."""

    name: str
    speaker: str
    records: list[Record] = field(default_factory=list)

    def tiers(self) -> dict[str, list[Interval]]:
        """The tier of words comes first."""
        tiers: dict[str, list[Interval]] = {self.name: []}
        for record in self.records:
            span = record["start"], record["end"]
            tiers[self.name].append(Interval(*span, record["text"]))
            cells = {column: one_line(record[column]) for column in SHOWN_COLUMNS}
            for column, text in (cells | {UNSHOWN: pack_unshown(record)}).items():
                intervals = tiers.setdefault(f"{self.name} - {column}", [])
                if text:
                    intervals.append(Interval(*span, text))
        return tiers


def lanes_of(records: Sequence[Record]) -> list[Lane]:
    """`records` are timed and in order. A speaker's second lane is named like `Ann #2`."""
    by_speaker: dict[str, list[Lane]] = {}
    for record in records:
        speaker = record["speaker"]
        lanes = by_speaker.setdefault(speaker, [])
        free = [lane for lane in lanes if lane.records[-1]["end"] <= record["start"]]
        if not free:
            name = speaker or NOBODY
            # A name that ends like a lane's gets a number too, or reading would take its own off.
            if lanes or LANE_NUMBER.search(name):
                name = f"{name} #{len(lanes) + 1}"
            free = [Lane(name, speaker)]
            lanes += free
        free[0].records.append(record)
    return [lane for lanes in by_speaker.values() for lane in lanes]


def records_of(tiers: Mapping[str, Sequence[Interval]]) -> list[Record] | None:
    """The rows in order of time, or None for tiers that hgf did not write."""
    lanes = [name for name in tiers if f"{name} - emotion" in tiers]
    records = [record for lane in lanes for record in _records_in_lane(lane, tiers)]
    return sorted(records, key=lambda record: record["start"]) or None


def _records_in_lane(lane: str, tiers: Mapping[str, Sequence[Interval]]) -> list[Record]:
    speaker = LANE_NUMBER.sub("", lane).removeprefix(NOBODY)
    turns = [interval for interval in tiers[lane] if interval.text]
    # Praat cannot tell a turn with no words from a pause, but its other tiers can.
    labelled = [interval for interval in tiers[f"{lane} - emotion"] if interval.text]
    wordless = [Interval(i.start, i.end, "") for i in labelled if _turn_under(turns, i) is None]
    turns = sorted(turns + wordless)

    records: list[Record] = [
        {"start": turn.start, "end": turn.end, "speaker": speaker, "text": turn.text}
        for turn in turns
    ]
    for column in (UNSHOWN, *SHOWN_COLUMNS):
        intervals = tiers.get(f"{lane} - {column}")
        if intervals is None:
            continue
        texts = _texts_by_turn(turns, intervals)
        for number, record in enumerate(records):
            if column != UNSHOWN:
                record[column] = texts.get(number, "")
            elif number in texts:
                record.update(unpack_unshown(texts[number]))
    return records


def _texts_by_turn(turns: Sequence[Interval], intervals: Sequence[Interval]) -> dict[int, str]:
    texts = {}
    for interval in intervals:
        number = _turn_under(turns, interval)
        if interval.text and number is not None:
            texts[number] = interval.text
    return texts


def _turn_under(turns: Sequence[Interval], interval: Interval) -> int | None:
    """The turn that holds the interval's middle, since a person may have moved a boundary."""
    middle = (interval.start + interval.end) / 2
    number = bisect_left(turns, middle, key=lambda turn: turn.end)
    return number if number < len(turns) and turns[number].start <= middle else None
