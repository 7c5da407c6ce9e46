"""Our own table: one row for each utterance, in a CSV, TSV or xlsx file.

docs/corpora.md lists its columns.
"""

from collections import Counter
from dataclasses import replace
from itertools import groupby, repeat
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from hgf.components.settings import Settings as BaseSettings
from hgf.corpora.columns import COLUMNS as COLUMNS
from hgf.corpora.columns import Columns, check_columns, needed, parse_columns, renamed
from hgf.corpora.corpus import Corpus, Finding
from hgf.corpora.limits import require_within_limits
from hgf.corpora.reader import CorpusReader
from hgf.corpora.splitting import with_every_split
from hgf.data.schema import SPLITS, Clip, Seconds, Split, Utterance, group_dialogues
from hgf.errors import UserError
from hgf.files.cells import (
    parse_box,
    parse_channel,
    parse_gender,
    parse_label,
    parse_name,
    parse_path,
    parse_split,
    parse_time,
    split_named_in,
)
from hgf.files.sheets import NoHeader, Row, joined, read_rows
from hgf.files.text import clean_text

TRAIN: Split = "train"
SUFFIXES = (".csv", ".tsv", ".xlsx")


class Table(CorpusReader):
    class Settings(BaseSettings):
        columns: Annotated[dict[str, list[str]] | None, BeforeValidator(parse_columns)] = None
        encoding: str | None = None

    def read(self, root: Path) -> Corpus:
        return read_table(root, self.settings.encoding, self.settings.columns)


def read_table(root: Path, encoding: str | None = None, columns: Columns | None = None) -> Corpus:
    def read(path: Path) -> list[Row]:
        try:
            return read_rows(path, needed(columns or {}), encoding=encoding)
        except NoHeader as error:
            if error.rows:
                renamed(error.rows, columns or {})  # Its refusal has the options that would do.
            raise

    if not root.is_dir():
        return corpus_of(read(root), root.parent, columns)
    paths, unused = _find_tables(root)
    if len(paths) == 1:
        rows = read(paths[0])
    else:
        rows = joined(root, ((split_named_in(path.stem) or TRAIN, read(path)) for path in paths))
    corpus = corpus_of(rows, root, columns)
    findings = [Finding("table_not_used", None, f"{path.name} names no split.") for path in unused]
    return replace(corpus, findings=corpus.findings + findings)


def corpus_of(rows: list[Row], folder: Path, columns: Columns | None = None) -> Corpus:
    """Relative media paths start at `folder`."""
    rows = [row for table in _tables(rows) for row in renamed(table, columns or {})]
    findings = check_rows(rows)
    findings += [
        Finding("unknown_gender", None, f"'{word}' is neither female nor male, so it is left out.")
        for word in sorted({row["gender"] for row in rows if not row.parse("gender", parse_gender)})
        if word
    ]
    positions: Counter[tuple[Split, str]] = Counter()
    utterances = []
    for row, split in zip(rows, stated_splits(rows) or repeat(TRAIN), strict=False):
        dialogue, (audio, video) = _name(row, "dialogue"), clips_of(row)
        utterances.append(
            Utterance(
                split=split,
                dialogue=dialogue,
                id=row.parse("utterance", parse_name) or str(positions[split, dialogue]),
                speaker=_name(row, "speaker"),
                text=row.parse("text", clean_text) or "",
                label=row.parse("label", parse_label) or None,
                gender=row.parse("gender", parse_gender),
                audio=audio,
                video=video,
                group=row.parse("group", parse_label) or "",
            )
        )
        positions[split, dialogue] += 1
    require_within_limits(Path(rows[0].path), utterances)
    in_order = [utterance for dialogue in group_dialogues(utterances) for utterance in dialogue]
    return with_every_split(Corpus(folder, in_order, findings))


def _name(row: Row, column: str) -> str:
    return row.parse(column, parse_name) or parse_name(row.required(column))


def _find_tables(root: Path) -> tuple[list[Path], list[Path]]:
    """Those to read: utterances.csv, the only one, or one for each split. And those left out."""
    files = sorted(root.glob("[!.~]*"))  # An open workbook has a twin that starts with ~.
    tables = [path for path in files if path.suffix.lower() in SUFFIXES and path.is_file()]
    ours = [path for path in tables if path.stem.lower() == "utterances"]
    if len(ours or tables) == 1:
        return ours or tables, []
    by_split = [[path for path in tables if split_named_in(path.stem) == s] for s in SPLITS]
    named = [path for paths in by_split for path in paths]
    if ours or len(named) < 2 or max(map(len, by_split)) > 1:
        found = ", ".join(path.name for path in (ours or tables)[:10]) or "no table"
        raise UserError(
            f"{root} holds {found}. It must hold one utterances.csv, .tsv or .xlsx, or one table "
            "for each split, with train, dev or test in its name. Or name the table itself."
        )
    return named, [path for path in tables if path not in named]


def _tables(rows: list[Row]) -> list[list[Row]]:
    """Each file or sheet has columns of its own."""
    return [list(table) for _, table in groupby(rows, key=lambda row: row.path)]


def check_rows(rows: list[Row], labelled: bool = True) -> list[Finding]:
    """Refuse what would be misread, and name the columns that are not read."""
    findings = [finding for table in _tables(rows) for finding in check_columns(table, labelled)]
    _require_times_throughout(rows)
    return findings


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
    media, sound = (row.parse(column, parse_path) for column in ("media", "audio_clip"))
    if not (media or sound):
        return None, None
    if folder := row.parse("media_folder", parse_path):
        media = media and Path(folder, media).as_posix()
        sound = sound and Path(folder, sound).as_posix()
    (start, end), channel = times_of(row), row.parse("channel", parse_channel)
    if not media and start is not None:
        raise row.error("start and end cut media, never audio_clip. Name the file under media.")
    boxes = row.parse("region", parse_box), row.parse("face", parse_box)
    audio = Clip(sound, channel=channel) if sound else Clip(media or "", start, end, channel)
    return audio, Clip(media, start, end, None, *boxes) if media else None
