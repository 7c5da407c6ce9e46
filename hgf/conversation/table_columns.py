"""A table that is to be labelled, put under our names and with its times in seconds."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from hgf.compute.progress import note
from hgf.corpora.columns import Columns, needed, option, refusal, refuse_near_names, renamed
from hgf.corpora.likely_columns import (
    OURS,
    SPAN,
    TIMECODE,
    guess_columns,
    like_speakers,
    usual_columns,
    wordiest,
)
from hgf.errors import UserError
from hgf.files.cells import TIME, parse_time
from hgf.files.column_names import column_name, usual_names
from hgf.files.sheets import Row
from hgf.files.text import printable

CONTENT = ("text", "media", "audio_clip", "start")  # A table needs one of these columns.
PER_SECOND = {r"(?:(?<![a-z])|time|offset|start|end|duration)ms$|millis": 1000, r"ticks$": 10**7}
FRAME_RATES = (25, 30, 60, 100)


def is_header(names: Collection[str], columns: Columns) -> bool:
    """Whether a row with these names heads a table of turns, given the user's mapping."""
    mapped = set(needed(columns, required=()))
    if (mapped and mapped <= set(names)) or not set(CONTENT).isdisjoint(names):
        return True
    # One usual name alone, such as `Transcript`, may be a title.
    return bool(usual_names("text", names) and usual_names("speaker", names))


def under_our_names(rows: Sequence[Row], columns: Columns, is_json: bool = False) -> list[Row]:
    """One table's rows, mapped by the user's `columns` and then by the usual names.

    Near names stop a spreadsheet, whose owner can mean something by each. They do not stop JSON,
    where a program has written many fields beside those that we need.
    """
    mapped = renamed(rows, columns, required=())
    usual = usual_columns(mapped, settled=columns)
    mapped = _with_copies(mapped, usual)
    _require_words(mapped, usual, is_json)
    unknown = [name for name in mapped[0].columns if name not in (*OURS, *usual.values())]
    if not is_json:
        others = [name for name in mapped[0].columns if name not in usual.values() or name in OURS]
        sample = [replace(row, columns=others) for row in mapped[:50]]
        guessed = guess_columns(sample, for_training=False)
        refuse_near_names(sample, {k: v for k, v in guessed.items() if not _is_known(k, mapped)})
    speakers = None if "speaker" in mapped[0].columns else like_speakers(mapped, unknown)
    if speakers and "text" in mapped[0].columns:
        hint = option(mapped[0], "speaker", [speakers])
        note(printable(f"{rows[0].path} has no column of speakers that hgf knows. Try {hint}"))
    sources = {ours: column_name(parts[0]) for ours, parts in columns.items() if parts}
    return _in_seconds(mapped, usual | sources)


def _is_known(ours: str, rows: Sequence[Row]) -> bool:
    """An end is also known from a duration."""
    return ours == "end" and "start" in rows[0].columns and bool(_duration_column(rows))


def _with_copies(rows: list[Row], usual: Mapping[str, str]) -> list[Row]:
    """The user did not ask for these, so their own columns stay in the result, but for the text."""
    if not usual:
        return rows
    moved = usual.get("text")
    names = [name for name in rows[0].columns if name != moved] + list(usual)
    copied = []
    for row in rows:
        cells = {name: cell for name, cell in row.cells.items() if name != moved}
        cells |= {ours: row.cells[name] for ours, name in usual.items() if name in row.cells}
        copied.append(replace(row, columns=names, cells=cells))
    return copied


def _require_words(rows: Sequence[Row], usual: Mapping[str, str], is_json: bool) -> None:
    """A spreadsheet may give only clips or times, unless it seems to hold its words elsewhere."""
    first = rows[0]
    if not {"text", "media", "audio_clip"}.isdisjoint(first.columns):
        return
    unknown = [name for name in first.columns if name not in OURS]
    text = wordiest(rows, [name for name in unknown if name != usual.get("speaker")])
    has_sentences = text and any(len(row.cells.get(text, "").split()) > 2 for row in rows)
    if "start" in first.columns and not (is_json or has_sentences):
        return
    if any(re.search(r"\s.*[.?!]$|(?:\s+\S+){5}", h) for h in first.headings.values()):
        raise UserError(
            f"{first.path} has no header row: it opens with {first.listed_columns()}. "
            "Add one that names its columns, such as speaker and text."
        )
    guessed = guess_columns(rows, for_training=False)
    # Under `name`, one recogniser lists its words.
    text = text or wordiest(rows, [name for name in unknown if not like_speakers(rows, [name])])
    if text and "text" not in guessed and [text] not in guessed.values():
        guessed["text"] = [text]
    if "speaker" not in (*first.columns, *guessed):
        speakers = like_speakers(rows, [name for name in unknown if [name] not in guessed.values()])
        guessed |= {"speaker": [speakers]} if speakers else {}
    remark = "" if is_json or "start" not in first.columns else " If none is words: --column text="
    raise refusal(first, "no column 'text'", guessed, remark)


def _in_seconds(rows: list[Row], sources: Mapping[str, str]) -> list[Row]:
    """`sources` has each of our columns' name in the file, which may state a unit."""
    if "start" not in rows[0].columns:
        return rows
    has_end = "end" in rows[0].columns
    duration = None if has_end else _duration_column(rows)
    has_spans = not has_end and any(SPAN.fullmatch(row["start"].strip("[]()")) for row in rows)
    names = [*rows[0].columns, "end"] if duration or has_spans else rows[0].columns
    start_name = sources.get("start", "start")
    frame_rate = _frame_rate(rows)
    converted = []
    for row in rows:
        start = row["start"].strip("[]()")
        end = row["end"].strip("[]()")
        span = SPAN.fullmatch(start) if has_spans else None
        if span:
            start, end = span.groups()
        start = _seconds(start, start_name, frame_rate)
        end = _seconds(end, sources.get("end", start_name), frame_rate)
        length = _seconds(row[duration], duration, frame_rate) if duration else ""
        if TIME.fullmatch(start) and TIME.fullmatch(length):
            end = f"{parse_time(start) + parse_time(length):.6f}"
        converted.append(
            replace(row, columns=names, cells=row.cells | {"start": start, "end": end})
        )
    return converted


def _duration_column(rows: Sequence[Row]) -> str | None:
    for name in usual_names("duration", rows[0].columns):
        if TIME.fullmatch(rows[0].cells.get(name, "")):
            return name
    return None


def _seconds(cell: str, column: str, frame_rate: int) -> str:
    """A cell that cannot be converted is left as it is, for its reader to refuse or flag."""
    timecode = TIMECODE.fullmatch(cell)
    if timecode:
        hours, minutes, seconds, frames = map(int, timecode.groups())
        return f"{3600 * hours + 60 * minutes + seconds + frames / frame_rate:.3f}"
    for unit, count in PER_SECOND.items():
        if re.search(unit, column) and re.fullmatch(r"\d{1,18}(?:\.\d+)?", cell):
            return f"{float(cell) / count:.6f}"
    return cell


def _frame_rate(rows: Sequence[Row]) -> int:
    """A video editor's timecodes count frames, and do not say how many make a second."""
    frames = []
    for row in rows:
        timecodes = (TIMECODE.fullmatch(row[column]) for column in ("start", "end"))
        frames += [int(timecode[4]) for timecode in timecodes if timecode]
    highest = max(frames, default=0)
    if ";" in rows[0]["start"]:  # Semicolons mark American video, which has 30 or 60.
        highest = max(highest, 29)
    rate = next(rate for rate in FRAME_RATES if rate > highest)
    if frames:
        note(f"The timecodes in {rows[0].path} were read at {rate} frames a second.")
    return rate
