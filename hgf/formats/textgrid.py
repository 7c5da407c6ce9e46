"""Praat's TextGrid files."""

from collections.abc import Sequence

from hgf.data.result_columns import Record
from hgf.formats.annotation_tiers import Interval, lanes_of, records_of
from hgf.formats.timed import timed_records
from hgf.transcripts.dialects.textgrid import interval_tiers

INTERVALS = "IntervalTier"


def write(records: Sequence[Record]) -> str:
    from praatio.utilities.textgrid_io import getTextgridAsStr

    records = timed_records(records, "A TextGrid")
    span = {"xmin": 0, "xmax": max(record["end"] for record in records)}
    tiers = []
    for lane in lanes_of(records):
        for name, intervals in lane.tiers().items():
            tiers.append({"class": INTERVALS, "name": name, "entries": intervals, **span})
    return getTextgridAsStr(span | {"tiers": tiers}, "long_textgrid", includeBlankSpaces=True)


def read(text: str) -> list[Record] | None:
    """None for a file that hgf did not write, which the transcript reader then takes."""
    tiers = interval_tiers(text) if " - emotion" in text else []
    return records_of({name: [*map(Interval._make, entries)] for name, entries in tiers})
