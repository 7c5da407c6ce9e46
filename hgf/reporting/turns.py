"""Predicted turns as a terminal table, JSON and WebVTT."""

import html
import json
from collections.abc import Callable
from typing import Any

import pandas as pd
from rich import box
from rich.table import Table

from hgf.data.schema import Seconds
from hgf.errors import UserError
from hgf.files.spreadsheet import to_csv
from hgf.files.text import printable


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
    if rows["start"].isna().any() or "dialogue" in rows:
        raise UserError("WebVTT needs one conversation with times. Choose csv, json or html.")
    cues = ["WEBVTT\n"]
    for row in sorted(records(rows), key=lambda row: row["start"]):
        speaker, words = (
            html.escape(" ".join(text.split()), quote=False)
            for text in (row["speaker"], f"[{row['emotion']}] {row['text']}")
        )
        voice = f"<v {speaker}>" if speaker else ""
        cues.append(f"{clock(row['start'])} --> {clock(row['end'])}\n{voice}{words}\n")
    return "\n".join(cues)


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


WRITERS: dict[str, Callable[[pd.DataFrame], str]] = {"csv": to_csv, "json": to_json, "vtt": to_vtt}
