"""Predicted turns as one page: a timeline, the transcript, and a player."""

import base64
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

import pandas as pd

from hgf.data.schema import Clip
from hgf.reporting.colours import colours_of
from hgf.reporting.flags import FLAG_MEANINGS
from hgf.reporting.pages import render_page
from hgf.reporting.turns import records, short_clock, voters

SCRIPT = Path(__file__).with_name("timeline.js")
PIXELS_PER_SECOND, PIXELS_PER_TURN, PIXELS_PER_TICK = 32, 80, 320


class Answer(Protocol):
    @property
    def rows(self) -> pd.DataFrame: ...
    @property
    def clips(self) -> Sequence[Clip | None]: ...


def render_timeline(answer: Answer, out: Path | None, media_url: str | None = None) -> str:
    """Media is linked, never embedded: at `media_url`, relative to `out`, or by its full path."""
    rows, clips = answer.rows, answer.clips
    labels = [name.removeprefix("p_") for name in rows if name.startswith("p_")]
    urls = {path: media_url or _url(Path(path), out) for path in {c.path for c in clips if c}}
    dialogues: dict[str, list[dict[str, Any]]] = {}
    for number, (row, clip) in enumerate(zip(records(rows), clips, strict=True)):
        row |= {"number": number, "clip": clip, "url": clip and urls[clip.path]}
        dialogues.setdefault(row.get("dialogue", ""), []).append(row)
    script = SCRIPT.read_text("utf-8")
    flags = sorted({flag for found in rows["flags"] for flag in found.split()})
    return render_page(
        "timeline.html.jinja",
        dialogues={name: _lay_out(turns) for name, turns in dialogues.items()},
        labels=labels,
        colours=colours_of(labels),
        counts=rows["emotion"].value_counts().to_dict(),
        voters=voters(rows),
        flags={flag: FLAG_MEANINGS.get(flag, "") for flag in flags},
        first_url=next((urls[clip.path] for clip in clips if clip), None),
        title=Path(next(iter(urls))).name if len(urls) == 1 else "a conversation",
        short_clock=short_clock,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _lay_out(turns: list[dict[str, Any]]) -> dict[str, Any]:
    """By time where all turns share one clock, else one after another."""
    timed = all(turn["start"] is not None for turn in turns)
    timed = timed and len({turn["url"] for turn in turns}) == 1
    origin = min(turn["start"] for turn in turns) // 10 * 10 if timed else 0
    lanes: dict[str, list[dict[str, Any]]] = {}
    for place, turn in enumerate(turns):
        turn["left"], turn["width"] = place * PIXELS_PER_TURN, PIXELS_PER_TURN - 2
        if timed:
            turn["left"] = round((turn["start"] - origin) * PIXELS_PER_SECOND)
            turn["width"] = max(8, round((turn["end"] - turn["start"]) * PIXELS_PER_SECOND))
        lanes.setdefault(turn["speaker"].casefold(), []).append(turn)
    # Only where there are turns, so that a stray late time does not bring a million ticks
    marks = sorted({turn["left"] // PIXELS_PER_TICK * PIXELS_PER_TICK for turn in turns})
    ticks = {x: short_clock(origin + x / PIXELS_PER_SECOND)[:-2] for x in marks} if timed else {}
    width = max(turn["left"] + turn["width"] for turn in turns)
    return {"turns": turns, "lanes": list(lanes.values()), "ticks": ticks, "width": width}


def _url(media: Path, page: Path | None) -> str:
    if page is None or media.drive != page.absolute().drive:
        return media.as_uri()
    return quote(Path(os.path.relpath(media.resolve(), page.resolve().parent)).as_posix())
