"""Our own table, as a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from hgf.corpora.table import check_rows, clips_of, stated_splits, times_of
from hgf.data.schema import Box, Clip
from hgf.errors import UserError
from hgf.files.cells import parse_box, parse_channel
from hgf.files.sheets import Row, read_rows
from hgf.files.text import clean_text
from hgf.inference.channels import on_channel
from hgf.media.container import MAX_CLIP
from hgf.transcripts.turn import Turn

WHISPER_COLUMNS = ["start", "end", "text"]


@dataclass(frozen=True)
class Place:
    """What only a table can say of a turn."""

    dialogue: str = ""
    clips: tuple[Clip | None, Clip | None] = (None, None)
    region: Box | None = None
    face: Box | None = None


def read_table_turns(path: Path, media: Path | None) -> tuple[list[Turn], list[Place]]:
    """Labels and genders are never read."""
    rows = read_rows(path, required=(), any_of=("text", "media", "audio_clip", "start"))
    check_rows(rows)
    if media and len({row["media"] for row in rows} - {""}) > 1:
        raise UserError(f"{path} names several media files. Give it without a recording.")
    turns, places = [], []
    for row, dialogue in zip(rows, _dialogues(rows), strict=True):
        turn = Turn(row.parse("text", clean_text) or "", *times_of(row), row["speaker"])
        turns.append(on_channel(turn, row.parse("channel", parse_channel)))
        audio, video = (
            clip and replace(clip, path=(path.parent / clip.path).absolute().as_posix())
            for clip in clips_of(row)
        )
        clips = (audio if row["audio_clip"] else None, None) if media else (audio, video)
        boxes = row.parse("region", parse_box), row.parse("face", parse_box)
        places.append(Place(dialogue, clips, *boxes))
    return _in_seconds(turns) if list(rows[0].columns) == WHISPER_COLUMNS else turns, places


def _in_seconds(turns: list[Turn]) -> list[Turn]:
    """Whisper's TSV counts whole milliseconds. As seconds, its turns would last many minutes."""
    spans = [(turn.start or 0.0, turn.end or 0.0) for turn in turns]
    whole = all(time.is_integer() for span in spans for time in span)
    if not whole or median(end - start for start, end in spans) < 2 * MAX_CLIP:
        return turns
    return [
        replace(turn, start=start / 1000, end=end / 1000)
        for turn, (start, end) in zip(turns, spans, strict=True)
    ]


def _dialogues(rows: Sequence[Row]) -> list[str]:
    """One id in two splits is two dialogues, as in a corpus."""
    if not any(row["dialogue"] for row in rows):
        return [""] * len(rows)
    names = [row.required("dialogue") for row in rows]
    pairs = list(zip(stated_splits(list(rows)), names, strict=False))
    return [f"{split}/{name}" for split, name in pairs] if len({*pairs}) > len({*names}) else names
