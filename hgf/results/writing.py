"""Predicted turns as a terminal table, and in each format of file."""

import html
import json
import re
from collections.abc import Callable
from typing import Any

import pandas as pd
from rich import box
from rich.table import Table

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.spreadsheet import to_csv
from hgf.files.text import printable
from hgf.transcripts.dialects import elan, predictions, textgrid

NOT_XML = re.compile(r"[\x00-\x08\x0e-\x1f\ufffe\uffff]")


def records(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """With None for a missing time or vote."""
    return rows.round(6).astype(object).where(rows.notna(), None).to_dict("records")


def voters(rows: pd.DataFrame) -> list[str]:
    """The modalities that voted on any turn."""
    voted = (name for name in rows if name.startswith("vote_") and rows[name].notna().any())
    return [name.removeprefix("vote_") for name in voted]


def clock(time: Seconds) -> str:
    """`h:mm:ss.mmm`, with two digits of hours."""
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def short_clock(time: Seconds | None) -> str:
    return "" if time is None else clock(round(time, 1))[:-2].removeprefix("00:").removeprefix("0")


def to_json(rows: pd.DataFrame) -> str:
    return json.dumps(records(rows), indent=1, ensure_ascii=False) + "\n"


def to_vtt(rows: pd.DataFrame) -> str:
    cues = [predictions.HEADER]
    for turn, emotion in zip(*_timed_turns(rows, "WebVTT"), strict=True):
        speaker, words = (
            html.escape(text, quote=False) for text in (turn.speaker, f"[{emotion}] {turn.text}")
        )
        voice = f"<v {speaker}>" if speaker else ""
        times = f"{clock(turn.start or 0)} --> {clock(turn.end or 0)}"
        cues.append(f"{times}\n{voice}{words.strip()}\n")
    return "\n".join(cues)


def to_eaf(rows: pd.DataFrame) -> str:
    return elan.write(*_timed_turns(rows, "ELAN"))


def to_textgrid(rows: pd.DataFrame) -> str:
    return textgrid.write(*_timed_turns(rows, "A TextGrid"))


def _timed_turns(rows: pd.DataFrame, form: str) -> tuple[list[Turn], list[str]]:
    """And their emotions, in order of time. These formats allow no turn of zero length."""
    if rows["start"].isna().any() or ("dialogue" in rows and rows["dialogue"].nunique() > 1):
        raise UserError(f"{form} needs one conversation with times. Choose csv, json or html.")
    turns, ordered = [], sorted(records(rows), key=lambda row: row["start"])
    for row in ordered:
        text, speaker = (" ".join(NOT_XML.sub("", row[n]).split()) for n in ("text", "speaker"))
        start, end = (round(1000 * row[name]) for name in ("start", "end"))
        turns.append(Turn(text, start / 1000, max(end, start + 1) / 1000, speaker))
    return turns, [" ".join(row["emotion"].split()) for row in ordered]


def to_table(rows: pd.DataFrame) -> Table:
    """Columns with nothing in them are left out."""
    modalities = voters(rows) if len(voters(rows)) > 1 else []
    cells = [
        {
            "dialogue": row.get("dialogue", ""),
            "start": short_clock(row["start"]),
            "speaker": row["speaker"],
            "emotion": f"{row['emotion']} {row['p_' + row['emotion']]:.0%}",
            "votes": " ".join(f"{m}:{row['vote_' + m]}" for m in modalities if row["vote_" + m]),
            "text": row["text"],
            "flags": row["flags"],
        }
        for row in records(rows)
    ]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    names = [name for name in cells[0] if any(row[name] for row in cells)]
    for name in names:
        table.add_column(name, overflow="fold", no_wrap=name in ("start", "emotion"))
    for row in cells:
        table.add_row(*(printable(row[name]) for name in names))
    return table


WRITERS: dict[str, Callable[[pd.DataFrame], str]] = {
    "csv": to_csv,
    "json": to_json,
    "vtt": to_vtt,
    "eaf": to_eaf,
    "textgrid": to_textgrid,
}
