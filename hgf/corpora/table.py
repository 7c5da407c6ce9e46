"""Our own table: one row for each utterance, in a CSV, TSV or xlsx file.

docs/corpora.md lists its columns.
"""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

from hgf.components.settings import Settings as BaseSettings
from hgf.corpora.corpus import Corpus, Finding
from hgf.corpora.reader import CorpusReader
from hgf.corpora.splitting import hold_out
from hgf.data.schema import Clip, Seconds, Split, Utterance, group_dialogues
from hgf.errors import UserError
from hgf.files.cells import (
    parse_box,
    parse_channel,
    parse_gender,
    parse_label,
    parse_split,
    parse_time,
)
from hgf.files.sheets import Row, read_rows
from hgf.files.text import clean_text

TRAIN: Split = "train"
NAMES = [f"utterances.{suffix}" for suffix in ("csv", "tsv", "xlsx")]
COLUMNS = (
    "dialogue", "utterance", "speaker", "text", "media", "start", "end", "label", "split",
    "gender", "channel", "region", "face", "audio_clip", "group",
)  # fmt: skip

OTHER_NAMES = {
    "start": ("begin", "onset", "from"),
    "end": ("stop", "offset", "to"),
    "text": ("transcript", "transcription", "sentence", "words"),
    "media": ("audio", "video", "file", "filename", "path", "wav"),
}


class Table(CorpusReader):
    class Settings(BaseSettings):
        encoding: str | None = None

    def read(self, root: Path) -> Corpus:
        return read_table(root, self.settings.encoding)


def read_table(root: Path, encoding: str | None = None) -> Corpus:
    path = _find_table(root)
    return corpus_of(read_rows(path, ("dialogue", "speaker"), encoding=encoding), path.parent)


def corpus_of(rows: list[Row], folder: Path) -> Corpus:
    """Relative media paths start at `folder`."""
    findings = check_rows(rows)
    findings += [
        Finding("unknown_gender", None, f"'{word}' is neither female nor male, so it is left out.")
        for word in sorted({row["gender"] for row in rows})
        if word and not parse_gender(word)
    ]
    splits = stated_splits(rows)
    positions: Counter[tuple[Split, str]] = Counter()
    utterances = []
    for row, split in zip(rows, splits or repeat(TRAIN), strict=False):
        dialogue, (audio, video) = row.required("dialogue"), clips_of(row)
        utterances.append(
            Utterance(
                split=split,
                dialogue=dialogue,
                id=row["utterance"] or str(positions[split, dialogue]),
                speaker=row.required("speaker"),
                text=row.parse("text", clean_text) or "",
                label=row.parse("label", parse_label),
                gender=row.parse("gender", parse_gender),
                audio=audio,
                video=video,
                group=row.parse("group", parse_label) or "",
            )
        )
        positions[split, dialogue] += 1
    lacking: list[Split] = ["test", "dev"] if not splits else [] if "dev" in splits else ["dev"]
    if lacking:
        utterances = hold_out(utterances, lacking)
        message = f"The table names no {' or '.join(lacking)} rows, so train gives a tenth."
        findings.append(Finding("split_chosen", None, message))
    in_order = [utterance for dialogue in group_dialogues(utterances) for utterance in dialogue]
    return Corpus(folder, in_order, findings)


def _find_table(root: Path) -> Path:
    if not root.is_dir():
        return root
    found = sorted(path for path in root.iterdir() if path.name.lower() in NAMES)
    if len(found) != 1:
        raise UserError(
            f"{root} must hold exactly one of {', '.join(NAMES)}. Or name the table itself."
        )
    return found[0]


def check_rows(rows: list[Row], labelled: bool = True) -> list[Finding]:
    """Refuse what would be misread, and name the columns that are not read."""
    findings = _unknown_columns(rows[0].path, rows[0].columns, labelled)
    _require_times_throughout(rows)
    return findings


def _unknown_columns(path: Path | str, header: Sequence[str], labelled: bool) -> list[Finding]:
    """Ignoring `start_time` would give every row the whole recording, so near names stop us."""
    unknown = [name for name in header if name not in COLUMNS]
    for column in (
        "start",
        "end",
        "channel",
        "text",
        "media",
        "speaker",
        *("label", "split") * labelled,
    ):
        near = [name for name in unknown if name.startswith(column) or column in name.split("_")]
        near += difflib.get_close_matches(column, unknown, cutoff=0.8)
        near += [name for name in unknown if name in OTHER_NAMES.get(column, ())]
        if near and column not in header:
            raise UserError(
                f"{path} has a column '{near[0]}' but no '{column}'. Rename it to '{column}', "
                f"or add an empty '{column}' column if it means something else."
            )
    return [
        Finding("unknown_column", None, f"{Path(path).name}: the column '{name}' is not used.")
        for name in unknown
    ]


def _require_times_throughout(rows: list[Row]) -> None:
    cut = {row["media"] for row in rows if row["start"]}
    for row in rows:
        if row["media"] and row["media"] in cut and not (row["start"] or row["end"]):
            raise row.error(
                f"start and end are empty, though other rows cut {row['media']} by time. "
                "Give them, or empty the row's media."
            )


def stated_splits(rows: list[Row]) -> list[Split]:
    """Each row's split, or nothing if no row names one. One row may speak for its dialogue."""
    stated = [row.parse("split", parse_split) for row in rows]
    if not any(stated):
        return []
    by_dialogue: dict[str, set[Split]] = {}
    for row, split in zip(rows, stated, strict=True):
        if split:
            by_dialogue.setdefault(row["dialogue"], set()).add(split)
    splits = []
    for row, split in zip(rows, stated, strict=True):
        choices = {split} if split else by_dialogue.get(row.required("dialogue"), set())
        if len(choices) != 1:
            raise row.error("split is empty, though other rows have one. Write train, dev or test.")
        splits.append(next(iter(choices)))
    return splits


def times_of(row: Row) -> tuple[Seconds | None, Seconds | None]:
    start, end = row.parse("start", parse_time), row.parse("end", parse_time)
    if (start is None) != (end is None):
        raise row.error("start and end go together. Give both, or neither for the whole file.")
    if start is not None and end is not None and end < start:
        raise row.error(f"end ({row['end']}) is before start ({row['start']}).")
    return start, end


def clips_of(row: Row) -> tuple[Clip | None, Clip | None]:
    """Where the row's sound is, and where its picture is."""
    media, sound = (row.parse(column, _parse_path) for column in ("media", "audio_clip"))
    if not (media or sound):
        return None, None
    (start, end), channel = times_of(row), row.parse("channel", parse_channel)
    if not media and start is not None:
        raise row.error("start and end cut media, never audio_clip. Name the file under media.")
    boxes = row.parse("region", parse_box), row.parse("face", parse_box)
    audio = Clip(sound, channel=channel) if sound else Clip(media or "", start, end, channel)
    return audio, Clip(media, start, end, None, *boxes) if media else None


def _parse_path(text: str) -> str:
    if re.match(r"[a-zA-Z][\w+.-]+://", text):
        raise ValueError("That is a URL. Download the file and give its path.")
    if "\0" in text:
        raise ValueError("A path cannot hold a null character.")
    return text.strip('"').replace("\\", "/")  # Windows' "Copy as path" adds the quotes.
