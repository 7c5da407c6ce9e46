"""Predictions that no model made."""

from types import SimpleNamespace

import pandas as pd

from hgf.data.schema import Clip

LABELS = ["anger", "joy", "neutral"]
ABOUT = {
    "labels": LABELS,
    "dims": {"text": 8},
    "model": {"name": "hgf-milag"},
    "data": {"name": "ferries", "kind": "table"},
    "name": "the ferry model",
}


def rows_of(turns):
    """Each turn may give any column. Ann and Bo take turns of 2 s, and the labels go round."""
    filled = [
        {"start": 2.0 * n, "end": 2.0 * n + 1.5, "speaker": ("Ann", "Bo")[n % 2]}
        | {"text": f"Turn number {n}.", "emotion": LABELS[n % 3], "flags": ""}
        | turn
        for n, turn in enumerate(turns)
    ]
    rows = pd.DataFrame(filled).astype({"start": float, "end": float})
    return rows.assign(**{f"p_{label}": 0.1 + 0.7 * (rows.emotion == label) for label in LABELS})


def answer_of(turns, media=None, faces=None, **about):
    rows = rows_of(turns)
    clips = [media and Clip(media.as_posix(), row.start, row.end) for row in rows.itertuples()]
    faces = faces or [None] * len(rows)
    return SimpleNamespace(rows=rows, clips=clips, about=ABOUT | about, faces=faces)
