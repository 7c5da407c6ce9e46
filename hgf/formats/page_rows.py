"""The rows inside a result's web page, which its script shows and saves again."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from hgf.data.result_columns import Record, without_other_columns
from hgf.formats import json_rows

OPENING = '<script type="application/json" id="hgf-rows">'
ELEMENT = re.compile(f"{re.escape(OPENING)}(.*?)</script>", re.DOTALL)


def write(records: Sequence[Record], folder: Path) -> str:
    """The element that holds the rows, for a page that is kept in `folder`.

    People share pages, so it holds no column that the page does not show, and no absolute path.
    """
    shared = [_with_relative_paths(without_other_columns(record), folder) for record in records]
    rows = json.dumps(shared, ensure_ascii=False, separators=(",", ":"))
    return OPENING + rows.replace("<", r"\u003c") + "</script>"  # No word can end the element.


def read(text: str) -> list[Record] | None:
    """None for a page that holds no rows."""
    element = ELEMENT.search(text)
    return json_rows.read(element[1]) if element else None


def _with_relative_paths(record: Record, folder: Path) -> Record:
    if Path(record.get("media_folder") or "").is_absolute():
        record["media_folder"] = _relative(Path(record["media_folder"]), folder)
    for column in ("media", "audio_clip"):
        if Path(record.get(column) or "").is_absolute():
            start = folder / (record.get("media_folder") or "")
            record[column] = _relative(Path(record[column]), start)
    return record


def _relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    except ValueError:  # On Windows, no relative path joins two drives.
        return path.name
