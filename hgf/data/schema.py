"""The one shape that every corpus becomes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

Seconds = float
Split = Literal["train", "dev", "test"]
Modality = Literal["audio", "text", "visual"]
Gender = Literal["female", "male"]
Box = tuple[float, float, float, float]  # x, y, width, height, as fractions of the upright frame

SPLITS: tuple[Split, ...] = get_args(Split)
MODALITIES: tuple[Modality, ...] = get_args(Modality)
GENDERS: tuple[Gender, ...] = get_args(Gender)
SOURCES = {"audio": "audio", "text": "text", "visual": "video"}  # Each modality's field


@dataclass(frozen=True)
class Clip:
    """A stretch of a media file, and where in it the speaker is."""

    path: str  # Absolute, or relative to the corpus's folder
    start: Seconds | None = None
    end: Seconds | None = None
    channel: int | None = None  # Counted from 0
    region: Box | None = None
    face: Box | None = None
    digest: str = ""  # Of the file's content, so that a changed file changes the manifest


@dataclass(frozen=True)
class Utterance:
    split: Split
    dialogue: str
    id: str
    speaker: str = ""
    text: str = ""
    label: str | None = None  # None: context only
    gender: Gender | None = None
    audio: Clip | None = None
    video: Clip | None = None
    group: str = ""  # Test utterances are also scored group by group.
    flags: tuple[str, ...] = ()
    corpus: str = ""  # Which one it is from, where several are mixed

    @property
    def key(self) -> str:
        """Unique in the corpus. It holds the split, since ids repeat across splits."""
        parts = (self.split, self.dialogue, self.id)
        return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in parts)

    def only(self, *fields: str) -> "Utterance":
        """Its key, and these fields."""
        return Utterance(
            self.split, self.dialogue, self.id, **{f: getattr(self, f) for f in fields}
        )


Dialogue = list[Utterance]


def group_dialogues(utterances: Iterable[Utterance]) -> list[Dialogue]:
    """Dialogues by first appearance, each keeping the order of its utterances."""
    dialogues: dict[tuple[Split, str], Dialogue] = {}
    for utterance in utterances:
        dialogues.setdefault((utterance.split, utterance.dialogue), []).append(utterance)
    return list(dialogues.values())


def training_labels(utterances: Iterable[Utterance]) -> list[str]:
    """The labels that a model can give. One seen only in dev or test is always missed."""
    return sorted({u.label for u in utterances if u.split == "train" and u.label is not None})


def located(utterances: Iterable[Utterance], folder: Path) -> list[Utterance]:
    """With every clip's path absolute, as extractors take them."""
    start = folder.absolute()

    def at(clip: Clip | None) -> Clip | None:
        return clip and replace(clip, path=(start / clip.path).as_posix())

    return [replace(u, audio=at(u.audio), video=at(u.video)) for u in utterances]
