"""DailyDialog (Li et al., 2017): 13,118 written dialogues of two speakers, in MELD's seven labels.

Each split is a zip or a folder, with a line for each dialogue in a file of words and one of labels.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from hgf.corpora.corpus import Corpus, Count, Finding
from hgf.corpora.reader import CorpusReader
from hgf.data.schema import Split, Utterance
from hgf.errors import UserError
from hgf.files.folders import walk
from hgf.files.text import clean_text, require_size

NUMBERED = ("neutral", "anger", "disgust", "fear", "joy", "sadness", "surprise")
LABELS = {str(number): label for number, label in enumerate(NUMBERED)}
NAMES: dict[Split, str] = {"train": "train", "dev": "validation", "test": "test"}
PUBLISHED = {"train": 11_118, "dev": 1_000, "test": 1_000}
WANTED = re.compile(r"dialogues_(emotion_)?(train|validation|test)\.txt")


class DailyDialog(CorpusReader):
    def read(self, root: Path) -> Corpus:
        files = dict(_files(root))
        if not files:
            raise UserError(
                f"{root} holds no dialogues_train.txt or the like, loose or in a zip. Name the "
                "folder that the download was unpacked into."
            )
        utterances = []
        findings = []
        counts = []
        for split, name in NAMES.items():
            words = files.get(f"dialogues_{name}.txt", [])
            labels = files.get(f"dialogues_emotion_{name}.txt", [])
            if len(words) != len(labels):
                raise UserError(
                    f"{root}: dialogues_{name}.txt has {len(words):,} lines, and "
                    f"dialogues_emotion_{name}.txt has {len(labels):,}. Unpack both again."
                )
            for line, (text, codes) in enumerate(zip(words, labels, strict=True), start=1):
                try:
                    turns = [as_typed(turn) for turn in text.split("__eou__") if turn.strip()]
                except ValueError as error:
                    raise UserError(f"{root}: dialogues_{name}.txt, line {line}: {error}") from None
                given = [LABELS.get(code) for code in codes.split()]
                if len(given) != len(turns) or None in given:
                    given = [None] * len(turns)
                    message = f"Line {line:,} of {name} is context only: its labels do not fit it."
                    findings.append(Finding("labels_do_not_fit", None, message))
                utterances += [
                    Utterance(split, str(line), str(n), "AB"[n % 2], turn, label)
                    for n, (turn, label) in enumerate(zip(turns, given, strict=True))
                ]
            counts.append(Count(f"{split} dialogues", len(words), PUBLISHED[split]))
        return Corpus(root, utterances, findings, counts, "dailydialog", knows_speakers=False)


def as_typed(text: str) -> str:
    """Space the punctuation as people do. The corpus sets it apart, and joins some sentences."""
    text = re.sub(r"(?<=\w) ?['’] (?=(?:s|t|m|d|ll|re|ve|clock|am)\b)", "'", clean_text(text))
    text = re.sub(r" (?=[,.!?;:%)])|(?<=[($]) ", "", text)
    return re.sub(r"(?<=[a-z]{2}[.!?])(?=[A-Z])", " ", text)


def _files(root: Path) -> Iterator[tuple[str, list[str]]]:
    """The name and lines of each of the corpus's files under `root`, loose or in a zip."""
    for folder, names in walk(root):
        for name in names:
            path = folder / name
            if WANTED.fullmatch(name):
                yield name, _lines(path, path.stat().st_size, path)
            elif path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
                yield from _files_in_zip(path)


def _files_in_zip(path: Path) -> Iterator[tuple[str, list[str]]]:
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            member = zipfile.Path(archive, entry.filename)
            if WANTED.fullmatch(member.name):
                yield member.name, _lines(member, entry.file_size, path)


def _lines(file: Path | zipfile.Path, size: int, source: Path) -> list[str]:
    require_size(source, size)
    try:
        return file.read_text(encoding="utf-8-sig").strip().split("\n")
    except (UnicodeDecodeError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(f"{source}: {file.name} is damaged or locked. Get it again.") from error
