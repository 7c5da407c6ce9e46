"""What WebVTT, ELAN and TextGrid share: they show timed words, and carry the rest as JSON."""

import json
import re
from collections.abc import Sequence

from hgf.data.result_columns import Record, without_other_columns
from hgf.errors import UserError

NOT_XML = re.compile(r"[\x00-\x08\x0e-\x1f\ufffe\uffff]")
SHOWN = ("start", "end", "speaker", "text")


def timed_records(records: Sequence[Record], format_name: str) -> list[Record]:
    """The rows in order of time, each on one line and at least a millisecond long."""
    conversations = {(record.get("recording"), record.get("dialogue")) for record in records}
    if len(conversations) > 1 or any(record["start"] is None for record in records):
        raise UserError(
            f"{format_name} needs one conversation with times. Choose csv, json or html."
        )
    timed = []
    for record in sorted(records, key=lambda record: record["start"]):
        start = round(1000 * record["start"])
        end = max(round(1000 * record["end"]), start + 1)
        shown = {
            "start": start / 1000,
            "end": end / 1000,
            "speaker": one_line(record["speaker"]),
            "text": one_line(record["text"]),
        }
        timed.append(without_other_columns(record) | shown)
    return timed


def one_line(text: str) -> str:
    return " ".join(NOT_XML.sub("", text).split())


def pack_unshown(record: Record) -> str:
    """The columns that the format has no place for. Words and names are never among them."""
    unshown = {name: cell for name, cell in record.items() if name not in SHOWN}
    return json.dumps(unshown).replace(">", r"\u003e")  # An arrow would end a WebVTT note.


def unpack_unshown(packed: str) -> Record:
    try:
        return dict(json.loads(packed))
    except (ValueError, TypeError):
        raise UserError(f"hgf's own data for a turn is damaged: {packed[:60]}") from None
