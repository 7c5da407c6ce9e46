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
    """A stretch of a media file, and where in it the speaker is.

    Args:
        path: The file. It is absolute, or relative to the corpus's folder.
        start: Where the stretch begins, in seconds as a player shows them. None is the top.
        end: Where it ends. None is the end of the file.
        channel: The sound channel that has the speaker, counted from 0. None mixes them all.
        region: The part of the frame in which to look for the speaker's face.
        face: The face's own box, where it is known. Like `region`, it is x, y, width and height,
            as fractions of the upright frame.
        digest: A hash of the file's content, so that a changed file changes the manifest. hgf
            fills it in.
    """

    path: str
    start: Seconds | None = None
    end: Seconds | None = None
    channel: int | None = None
    region: Box | None = None
    face: Box | None = None
    digest: str = ""


@dataclass(frozen=True)
class Utterance:
    """One turn of a dialogue. A corpus is a list of these, with each dialogue in spoken order.

        Utterance("train", "call-1", "0", speaker="Ann", text="At last!", label="joy")

    Args:
        split: `train`, `dev` or `test`.
        dialogue: The name of its dialogue.
        id: Its own name, unique within the dialogue.
        speaker: Who says it.
        text: The words.
        label: Its class. With None it is only context, and is neither learnt nor scored.
        gender: The speaker's gender, for the side task in training. It is never an input.
        audio: Where its sound is.
        video: Where its picture is.
        group: A name under which test utterances are also scored apart, such as `scripted`.
        flags: Short names for what is wrong with it, such as `media_missing`.
        corpus: The corpus that it came from, where several are mixed.
    """

    split: Split
    dialogue: str
    id: str
    speaker: str = ""
    text: str = ""
    label: str | None = None
    gender: Gender | None = None
    audio: Clip | None = None
    video: Clip | None = None
    group: str = ""
    flags: tuple[str, ...] = ()
    corpus: str = ""

    @property
    def key(self) -> str:
        """`split/dialogue/id`, which is unique in the corpus. Ids alone repeat across splits."""
        parts = (self.split, self.dialogue, self.id)
        return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in parts)

    def only(self, *fields: str) -> "Utterance":
        """A copy with the same key and the named `fields`. The others have their defaults."""
        kept = {name: getattr(self, name) for name in fields}
        return Utterance(self.split, self.dialogue, self.id, **kept)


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
    """Copies with absolute paths, as extractors need. A relative path starts at `folder`."""
    start = folder.absolute()

    def at(clip: Clip | None) -> Clip | None:
        return clip and replace(clip, path=(start / clip.path).as_posix())

    return [replace(u, audio=at(u.audio), video=at(u.video)) for u in utterances]
