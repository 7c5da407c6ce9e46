"""MELD (Poria et al., 2019): 13,708 utterances from Friends, in seven emotions.

Each split has a CSV and a folder of clips, nested however the archives were unpacked.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from hgf.components.settings import Settings as BaseSettings
from hgf.corpora.corpus import Corpus, Count, Finding
from hgf.corpora.reader import CorpusReader
from hgf.data.schema import SPLITS, Clip, Split, Utterance
from hgf.errors import UserError
from hgf.files.cells import (
    SPLIT_NAMES,
    parse_count,
    parse_gender,
    parse_label,
    parse_time,
    split_named_in,
)
from hgf.files.folders import walk
from hgf.files.sheets import Row, read_rows
from hgf.files.text import clean_text
from hgf.media.probe import probe

GENDER_TABLE = Path(__file__).with_name("meld_genders.csv")
COLUMNS = ("utterance", "speaker", "dialogue_id", "utterance_id")
LABEL_SETS = ("emotion", "sentiment")
PUBLISHED = {"train": 9989, "dev": 1109, "test": 2610}
DYADIC = {"train": 12_840, "dev": 1462, "test": 3400}
TABLE_NAME = re.compile(r"(train|dev|test)_sent_emo(_dya)?\.csv")
CLIP_NAME = re.compile(r"(final_videos_test)?dia(\d+)_utt(\d+)\.(mp4|wav)")
Place = tuple[Split, int, int]


@dataclass
class Files:
    tables: dict[Split, Path] = field(default_factory=dict)
    clips: dict[Place, list[Path]] = field(default_factory=dict)
    unplaced: dict[Path, int] = field(default_factory=dict)  # Clips in folders that name no split


class Meld(CorpusReader):
    class Settings(BaseSettings):
        labels: Literal["emotion", "sentiment"] | None = None
        encoding: str | None = None

    def read(self, root: Path) -> Corpus:
        return read_meld(root, self.settings.labels or "emotion", self.settings.encoding)


def read_meld(root: Path, labels: str = LABEL_SETS[0], encoding: str | None = None) -> Corpus:
    """Read the tables and clips that are unpacked anywhere under `root`.

    Args:
        root: The folder to search.
        labels: The column that gives the label, `emotion` or `sentiment`.
        encoding: The tables' text encoding. By default it is detected.
    """
    files = _find_files(root)
    if not files.tables:
        raise UserError(f"{root} holds no MELD table such as train_sent_emo.csv, at any depth.")
    genders = {
        row["speaker"].casefold(): row.parse("gender", parse_gender)
        for row in read_rows(GENDER_TABLE, ("speaker", "gender"))
    }
    utterances = []
    findings = []
    used = set()
    published = dict(PUBLISHED)
    for split in SPLITS:
        if split not in files.tables:
            continue
        rows = read_rows(files.tables[split], (*COLUMNS, labels), encoding=encoding)
        # The dyadic variant renumbers its dialogues, but not their clips.
        dyadic = "old_dialogue_id" in rows[0].columns
        if dyadic:
            published = DYADIC
        # By id, not time: times run backwards in some dialogues.
        for row in sorted(rows, key=_ids):
            dialogue, number = _ids(row)
            speaker = row.parse("speaker", clean_text) or ""
            place = (split, *_ids(row, "old_" if dyadic else ""))
            used.add(place)
            paths = files.clips.get(place, [])
            video = _best_cut([path for path in paths if path.suffix.lower() == ".mp4"], row)
            sound = video or _best_cut(paths, row)
            utterance = Utterance(
                split=split,
                dialogue=str(dialogue),
                id=str(number),
                speaker=speaker,
                text=row.parse("utterance", clean_text) or "",
                label=row.parse(labels, parse_label),
                gender=genders.get(speaker.casefold().replace("\u2019", "'")),
                audio=Clip(sound.relative_to(root).as_posix()) if sound else None,
                video=Clip(video.relative_to(root).as_posix()) if video else None,
            )
            utterances.append(utterance)
            if sound and sound.name.lower().startswith("final_videos"):
                message = f"{sound.name} is used: its length is nearest to the row's span."
                findings.append(Finding("twin_clip", utterance.key, message))
    findings += [
        Finding("clip_without_row", None, f"{paths[0].relative_to(root)} has no row.")
        for place, paths in sorted(files.clips.items())
        if place not in used
    ]
    for folder, count in files.unplaced.items():
        message = f"{count:,} clips in {folder} are not used: put train, dev or test in its name."
        findings.append(Finding("clips_without_split", None, message))
    found = Counter(utterance.split for utterance in utterances)
    counts = [Count(f"{split} utterances", found[split], published[split]) for split in SPLITS]
    return Corpus(root, utterances, findings, counts, "meld")


def _ids(row: Row, prefix: str = "") -> tuple[int, int]:
    """The row's dialogue and utterance numbers, from the columns that start with `prefix`."""
    dialogue = f"{prefix}dialogue_id"
    utterance = f"{prefix}utterance_id"
    for column in (dialogue, utterance):
        row.required(column)
    return row.parse(dialogue, parse_count) or 0, row.parse(utterance, parse_count) or 0


def _find_files(root: Path) -> Files:
    files = Files()
    dyadic: dict[Split, Path] = {}
    for folder, names in walk(root):
        split = _split_of(folder.relative_to(root))
        for name in names:
            table = TABLE_NAME.fullmatch(name.lower())
            clip = CLIP_NAME.fullmatch(name.lower())
            if table:
                tables = dyadic if table[2] else files.tables
                table_split = SPLIT_NAMES[table[1]]
                known = tables.get(table_split)
                if not known or len(folder.parts) < len(known.parent.parts):  # The shallowest wins.
                    tables[table_split] = folder / name
            elif clip and split:
                place = (split, int(clip[2]), int(clip[3]))
                files.clips.setdefault(place, []).append(folder / name)
            elif clip:
                files.unplaced[folder] = files.unplaced.get(folder, 0) + 1
    files.tables = files.tables or dyadic
    return files


def _split_of(folder: Path) -> Split | None:
    """The split that the nearest folder names. Clip names repeat, so they cannot tell."""
    for name in reversed(folder.parts):
        split = split_named_in(name)
        if split:
            return split
    return None


def _best_cut(paths: list[Path], row: Row) -> Path | None:
    """Of twin clips, the one whose length is nearest to the row's span."""
    if len(paths) < 2:
        return paths[0] if paths else None
    wanted = (row.parse("endtime", parse_time) or 0) - (row.parse("starttime", parse_time) or 0)
    return min(paths, key=lambda path: abs((probe(path).duration or float("inf")) - wanted))
