"""Our own table, with one row for each utterance.

docs/corpora.md lists its columns.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain, groupby, repeat
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from hgf.commands import quote
from hgf.components.settings import Settings as BaseSettings
from hgf.compute.progress import note
from hgf.corpora.columns import (
    Columns,
    needed,
    parse_columns,
    refuse_near_names,
    renamed,
    unknown_columns,
)
from hgf.corpora.corpus import Corpus, Finding
from hgf.corpora.likely_columns import guess_columns
from hgf.corpora.limits import require_within_limits
from hgf.corpora.reader import CorpusReader
from hgf.corpora.result_rows import as_corpus_rows, has_a_models_answers
from hgf.corpora.splitting import with_every_split
from hgf.data.schema import SPLITS, Clip, Seconds, Split, Utterance, group_dialogues
from hgf.errors import UserError
from hgf.files.cells import (
    CHECKED_WORDS,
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
UNNAMED = re.compile(r"(?:speaker|spk|channel|track|s)?[ _#]*\d*", re.IGNORECASE)
SHOWN_RESULTS = (".html", ".htm", ".vtt", ".eaf", ".textgrid")


class Table(CorpusReader):
    """A table of utterances, a folder of such tables, or a result that a person has labelled."""

    class Settings(BaseSettings):
        columns: Annotated[dict[str, list[str]] | None, BeforeValidator(parse_columns)] = None
        encoding: str | None = None

    def read(self, root: Path) -> Corpus:
        return read_table(root, self.settings.encoding, self.settings.columns)


def read_table(root: Path, encoding: str | None = None, columns: Columns | None = None) -> Corpus:
    """Read a corpus from a table.

    Args:
        root: The table, or a folder that holds one, or one for each split.
        encoding: The text's encoding, if it is not to be detected.
        columns: For each of our columns, the table's own that make it.
    """

    def read(path: Path) -> list[Row]:
        if path.suffix.lower() in SHOWN_RESULTS:
            raise UserError(
                f"{path} is not a table. Make one that keeps its labels: "
                f"hgf predict {quote(str(path))} -o labelled.csv"
            )
        try:
            return read_rows(path, needed(columns or {}), encoding, has_a_models_answers)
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
    """The corpus that these rows hold. Relative media paths start at `folder`."""
    is_result = any(has_a_models_answers(table[0].columns) for table in tables_in(rows))
    tables = [_under_our_names(table, columns or {}) for table in tables_in(rows)]
    rows = list(chain.from_iterable(tables))
    require_times_throughout(rows)
    findings = [finding for table in tables for finding in unknown_columns(table[0])]
    findings += [
        Finding("unknown_gender", None, f"'{word}' is neither female nor male, so it is left out.")
        for word in sorted({row["gender"] for row in rows if not row.parse("gender", parse_gender)})
        if word
    ]
    positions: Counter[tuple[Split, str]] = Counter()
    utterances = []
    for row, split in zip(rows, stated_splits(rows) or repeat(TRAIN), strict=False):
        dialogue = _name(row, "dialogue")
        audio, video = clips_of(row)
        # A result may not know who speaks.
        speaker = row.parse("speaker", parse_name) if is_result else _name(row, "speaker")
        utterances.append(
            Utterance(
                split=split,
                dialogue=dialogue,
                id=row.parse("utterance", parse_name) or str(positions[split, dialogue]),
                speaker=speaker or "",
                text=row.parse("text", clean_text) or "",
                label=None if _is_unchecked(row) else row.parse("label", parse_label) or None,
                gender=row.parse("gender", parse_gender),
                audio=audio,
                video=video,
                group=row.parse("group", parse_label) or "",
            )
        )
        positions[split, dialogue] += 1
    require_within_limits(Path(rows[0].path), utterances)
    in_order = [utterance for dialogue in group_dialogues(utterances) for utterance in dialogue]
    guesses = sum(bool(row["label"]) and _is_unchecked(row) for row in rows)
    if guesses:
        note(f"{rows[0].path}: {guesses:,} labels say checked=no, so their rows are only context.")
    # In a result, `Speaker 1` of one recording is not `Speaker 1` of the next.
    knows_speakers = not is_result or not any(map(UNNAMED.fullmatch, {u.speaker for u in in_order}))
    return with_every_split(Corpus(folder, in_order, findings, knows_speakers=knows_speakers))


def _under_our_names(table: list[Row], columns: Columns) -> list[Row]:
    if has_a_models_answers(table[0].columns):
        return as_corpus_rows(table, columns)
    table = renamed(table, columns)
    refuse_near_names(table, guess_columns(table, for_training=True))
    return table


def _is_unchecked(row: Row) -> bool:
    return CHECKED_WORDS.get(row["checked"].casefold()) is False


def _name(row: Row, column: str) -> str:
    return row.parse(column, parse_name) or parse_name(row.required(column))


def _find_tables(root: Path) -> tuple[list[Path], list[Path]]:
    """The tables to read (utterances.csv, the only one, or one for each split), and the rest."""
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


def tables_in(rows: list[Row]) -> list[list[Row]]:
    """The rows of each file or sheet, which has columns of its own."""
    return [list(table) for _, table in groupby(rows, key=lambda row: row.path)]


def require_times_throughout(rows: list[Row]) -> None:
    """Refuse a row that would get the whole of a recording which other rows cut by time."""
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
    """The row's start and end, or None for both."""
    start = row.parse("start", parse_time)
    end = row.parse("end", parse_time)
    if (start is None) != (end is None):
        raise row.error("start and end go together. Give both, or neither for the whole file.")
    if start is not None and end is not None and end < start:
        raise row.error(f"end ({row['end']}) is before start ({row['start']}).")
    return start, end


def clips_of(row: Row) -> tuple[Clip | None, Clip | None]:
    """Where the row's sound is, and where its picture is."""
    media = row.parse("media", parse_path)
    sound = row.parse("audio_clip", parse_path)
    if not (media or sound):
        return None, None
    if folder := row.parse("media_folder", parse_path):
        media = media and Path(folder, media).as_posix()
        sound = sound and Path(folder, sound).as_posix()
    start, end = times_of(row)
    channel = row.parse("channel", parse_channel)
    if not media and start is not None:
        raise row.error("start and end cut media, never audio_clip. Name the file under media.")
    boxes = row.parse("region", parse_box), row.parse("face", parse_box)
    audio = Clip(sound, channel=channel) if sound else Clip(media or "", start, end, channel)
    return audio, Clip(media, start, end, None, *boxes) if media else None
