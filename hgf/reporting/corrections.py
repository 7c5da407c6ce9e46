"""The table that the prediction page saves, which is a corpus to train on."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hgf.data.schema import Clip
from hgf.files.spreadsheet import as_text

PARTS, SHORTEST_PART, LONGEST_PART = 10, 8, 50  # The lengths count turns.
SPLITS = 3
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
    dialogues = _dialogues([str(row.get("dialogue") or name) for row in rows])
    table = []
    for number, (row, clip, dialogue) in enumerate(zip(rows, clips, dialogues, strict=True)):
        cells = {
            "dialogue": dialogue,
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


def _dialogues(names: Sequence[str]) -> list[str]:
    """Training holds out whole dialogues, so a few long ones are cut into even parts."""
    lengths = Counter(names)
    if len(lengths) >= PARTS:
        return list(names)
    longest = min(max(SHORTEST_PART, math.ceil(len(names) / PARTS)), LONGEST_PART)
    longest = max(1, min(longest, len(names) // SPLITS))
    seen: Counter[str] = Counter()
    dialogues = []
    for name in names:
        parts = math.ceil(lengths[name] / longest)
        dialogues.append(f"{name}-{seen[name] * parts // lengths[name] + 1}" if parts > 1 else name)
        seen[name] += 1
    return dialogues
