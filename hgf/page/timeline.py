"""Predicted turns as one page: each speaker, a timeline, a player, and labels to correct."""

import base64
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from hgf.data.flags import FLAG_MEANINGS, NO_SOUND
from hgf.data.schema import Clip
from hgf.data.store import digest
from hgf.files.spreadsheet import as_text
from hgf.page.corrections import COLUMNS, table_rows
from hgf.reporting import pages
from hgf.reporting.colours import colours_of
from hgf.reporting.pages import script_hash
from hgf.results.result import Result, records
from hgf.results.terminal import short_clock

SCRIPT = Path(__file__).with_name("timeline.js")
SOURCES = {"text": "words", "audio": "voice", "visual": "face"}
PIXELS_PER_TURN = 12  # A timeline that would give its turns less scrolls.
TICKS, TURNS_PER_TICK = 5, 15
TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
LIKELY, MOST_SHOWN = 0.05, 3
Turn = dict[str, Any]


@dataclass
class Answer:
    rows: pd.DataFrame
    clips: Sequence[Clip | None]
    about: Mapping[str, Any]
    faces: Sequence[np.ndarray | None]


def render_page(result: Result) -> str:
    """Media is linked, never embedded."""
    made_up = "made_up_model" in result.answers[0].flags
    about: dict[str, Any] = {"labels": result.labels, "dims": result.modalities}
    about |= {"name": result.answers[0].model}
    about |= {"data": {"name": result.trained_on, "made_up": made_up}}
    linked = [turn for turn, _ in result if turn.columns.get("media")]
    clips = [t.audio or t.video if t.columns.get("media") else None for t, _ in result]
    answer = Answer(result.rows(), clips, about, [found.face for found in result.answers])
    labels = result.labels
    urls = {
        clip.path: quote(f"{turn.columns['media_folder']}/{turn.columns['media']}")
        for turn in linked
        if (clip := turn.audio or turn.video)
    }
    paths = list(urls)
    recording = Path(next(iter(paths))) if len(paths) == 1 else None
    rows = records(answer.rows)
    turns = _turns(rows, answer, urls)
    dialogues: dict[str, list[Turn]] = {}
    for turn in turns:
        dialogues.setdefault(turn["dialogue"], []).append(turn)
    flags = Counter(flag for turn in turns for flag in turn["flags"])
    # With no recording the words tell one saved table's dialogues from another's.
    name = recording.stem if recording else f"talk-{digest([row['text'] for row in rows])[:6]}"
    table = table_rows(rows, answer.clips, name)
    script = SCRIPT.read_text("utf-8")
    return pages.render_page(
        "timeline.html.jinja",
        title=recording.name if recording else "a conversation",
        about=about,
        model_name=about.get("name") or about["model"]["name"],
        takes=[SOURCES.get(modality, modality) for modality in about["dims"]],
        read=_read(answer, turns),
        unusual=_unusual(turns),
        total=len(turns),
        dialogues={name: _lay_out(own) for name, own in dialogues.items()},
        labels=labels,
        colours=colours_of(labels),
        has_faces=any(turn["face"] for turn in turns),
        flags={flag: (FLAG_MEANINGS.get(flag, ""), n) for flag, n in flags.most_common()},
        first_url=next(iter(urls.values()), None),
        media_origin="",
        saved={
            "file": f"{name}-labels.csv",
            "key": digest([table, labels, [turn["emotion"] for turn in turns]]),
            "labels": list(map(as_text, labels)),
            "columns": COLUMNS,
            "rows": table,
        },
        script=script,
        script_hash=script_hash(script),
    )


def _turns(rows: list[dict[str, Any]], answer: Answer, urls: Mapping[str, str]) -> list[Turn]:
    modalities = voters(answer.rows)
    faces = answer.faces or [None] * len(rows)
    turns = []
    for number, (row, clip, face) in enumerate(zip(rows, answer.clips, faces, strict=True)):
        chances = {label: row[f"p_{label}"] or 0 for label in answer.about["labels"]}
        first, *others = sorted(chances.items(), key=lambda pair: -pair[1])[:MOST_SHOWN]
        votes = {SOURCES.get(m, m): row[f"vote_{m}"] for m in modalities if row[f"vote_{m}"]}
        turns.append(
            {key: row[key] for key in ("start", "end", "speaker", "text", "emotion")}
            | {
                "number": number,
                "dialogue": row.get("dialogue") or "",
                "time": short_clock(row["start"]),
                "clip": clip,
                "url": clip and urls[clip.path],
                "face": None if face is None else _picture(face),
                "chances": [first, *(pair for pair in others if pair[1] >= LIKELY)],
                "votes": votes if len(modalities) > 1 else {},
                "flags": row["flags"].split(),
            }
        )
    return turns


def _read(answer: Answer, turns: Sequence[Turn]) -> dict[str, int]:
    """In how many turns the model had each of its sources, where it had any."""
    counts = {
        "text": sum(bool(turn["text"]) for turn in turns),
        "audio": sum(bool(t["clip"]) and NO_SOUND.isdisjoint(t["flags"]) for t in turns),
        "visual": sum(bool(turn["face"]) for turn in turns),
    } | {m: int(answer.rows[f"vote_{m}"].notna().sum()) for m in voters(answer.rows)}
    return {SOURCES[m]: counts[m] for m in SOURCES if m in answer.about["dims"] and counts[m]}


def _unusual(turns: Sequence[Turn]) -> tuple[int, list[str]]:
    """How many turns are unlike the training data, and in what."""
    found = [{m for m in SOURCES if f"unusual_{m}" in turn["flags"]} for turn in turns]
    return sum(map(bool, found)), [SOURCES[m] for m in SOURCES if any(m in own for own in found)]


def _lay_out(turns: list[Turn]) -> dict[str, Any]:
    """In percent: by time where all turns share one clock, else one after another."""
    timed = all(turn["start"] is not None for turn in turns)
    timed = timed and len({turn["url"] for turn in turns}) == 1
    spans = [(t["start"], t["end"]) if timed else (n, n + 0.95) for n, t in enumerate(turns)]
    first = min(start for start, _ in spans) // 1
    length = max(max(end for _, end in spans) - first, 1)
    lanes: dict[str, list[Turn]] = {}
    for turn, (start, end) in zip(turns, spans, strict=True):
        turn["left"], turn["width"] = (
            round(100 * x / length, 4) for x in (start - first, end - start)
        )
        lanes.setdefault(turn["speaker"].casefold(), []).append(turn)
    least = length / max(TICKS, len(turns) / TURNS_PER_TICK)
    step = next((step for step in TICK_STEPS if step >= least), int(least // 3600 + 1) * 3600)
    last = int(first + length - step / 2)  # A later one would have no room for its time.
    times = range(math.ceil(first / step) * step, last + 1, step) if timed else ()
    return {
        "turns": turns,
        "lanes": list(lanes.values()),
        "ticks": {round(100 * (t - first) / length, 4): short_clock(t)[:-2] for t in times},
        "width": PIXELS_PER_TURN * len(turns),
    }


def _picture(face: np.ndarray) -> str:
    import cv2

    encoded = cv2.imencode(".jpg", face.squeeze().astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 85])
    return "data:image/jpeg;base64," + base64.b64encode(encoded[1].tobytes()).decode()


def voters(rows: pd.DataFrame) -> list[str]:
    voted = (name for name in rows if name.startswith("vote_") and rows[name].notna().any())
    return [name.removeprefix("vote_") for name in voted]
