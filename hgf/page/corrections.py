"""The table that the prediction page saves, which is a corpus to train on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hgf.data.schema import Clip
from hgf.files.spreadsheet import as_text

NOBODY = "unknown"
KEPT = ("gender", "region", "face", "group")  # Where the transcript was a table that has them
COLUMNS = (
    "dialogue", "utterance", "speaker", "text", "label", "checked", "media", "start", "end",
    "channel", *KEPT,
)  # fmt: skip


def table_rows(
    rows: Sequence[Mapping[str, Any]], clips: Sequence[Clip | None], name: str
) -> list[dict[str, str]]:
    """Every cell but the label, which the page adds. `media` is only a file's name so far.

    The page works out the full path when it saves, so that it need not hold one.
    """
    table = []
    for number, (row, clip) in enumerate(zip(rows, clips, strict=True)):
        cells = {
            "dialogue": row.get("dialogue") or name,
            "utterance": row.get("utterance") or number,
            "speaker": row["speaker"] or NOBODY,
            "text": row["text"],
            "media": clip and Path(clip.path).name,
            "start": clip.start if clip else row["start"],
            "end": clip.end if clip else row["end"],
            "channel": clip and clip.channel,
            **{column: row.get(column) for column in KEPT},
        }
        table.append({key: as_text(str(v)) for key, v in cells.items() if v not in (None, "")})
    return table
