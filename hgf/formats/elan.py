"""ELAN's .eaf files."""

import mimetypes
from collections.abc import Sequence
from posixpath import join
from urllib.parse import quote
from xml.etree import ElementTree

from hgf.data.result_columns import Record
from hgf.formats.annotation_tiers import Interval, lanes_of, records_of
from hgf.formats.timed import timed_records


def write(records: Sequence[Record]) -> str:
    from pympi.Elan import Eaf, to_adocument

    document = Eaf(author="")
    document.remove_tier("default")
    document.add_linguistic_type("emotion", constraints="Included_In")
    for path in _recordings(records):
        kind = mimetypes.guess_type(path)[0] or "unknown"
        document.add_linked_file(f"file:{quote(path)}", quote(path), kind)
    for lane in lanes_of(timed_records(records, "ELAN")):
        participant = lane.speaker or None
        for name, intervals in lane.tiers().items():
            if name == lane.name:
                document.add_tier(name, part=participant)
            else:
                document.add_tier(name, "emotion", lane.name, part=participant)
            for start, end, text in intervals:
                document.add_annotation(name, round(1000 * start), round(1000 * end), text)
    body = ElementTree.tostring(to_adocument(document), encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'


def read(text: str) -> list[Record] | None:
    """None for a file that hgf did not write, which the transcript reader then takes."""
    if " - emotion" not in text:
        return None
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError:
        return None
    times = {
        slot.get("TIME_SLOT_ID"): int(slot.get("TIME_VALUE", 0)) / 1000
        for slot in root.iter("TIME_SLOT")
    }
    tiers = {}
    for tier in root.iter("TIER"):
        tiers[tier.get("TIER_ID", "")] = sorted(
            Interval(
                times.get(entry.get("TIME_SLOT_REF1"), 0),
                times.get(entry.get("TIME_SLOT_REF2"), 0),
                entry.findtext("ANNOTATION_VALUE", "").strip(),
            )
            for entry in tier.iter("ALIGNABLE_ANNOTATION")
        )
    return records_of(tiers)


def _recordings(records: Sequence[Record]) -> list[str]:
    """Each one's path from the folder of the file that is being written."""
    linked = (record for record in records if record.get("media"))
    return sorted({join(record.get("media_folder") or ".", record["media"]) for record in linked})
