"""A bundle at work: the extractors that training used, then its model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hgf.bundle.bundle import READY, Bundle, locate_bundle, open_bundle
from hgf.compute.progress import note
from hgf.conversation.defaults import WHISPER
from hgf.conversation.from_table import Place, Table
from hgf.conversation.options import Progress, Request, parse_language, parse_speakers
from hgf.conversation.reading import read_conversation
from hgf.conversation.recording import GivenMedia, opened
from hgf.corpora.corpus import Corpus
from hgf.corpora.media_screening import modalities_of, screen
from hgf.data.schema import Clip, Utterance, group_dialogues
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.graphs.build import build_graph
from hgf.graphs.graphset import UNKNOWN
from hgf.graphs.masking import flags_of
from hgf.inference.live import HISTORY, Live
from hgf.speech.transcription import Listener
from hgf.vectors import Vectors

PathLike = str | Path


@dataclass(frozen=True)
class Answer:
    rows: pd.DataFrame
    clips: list[Clip | None]  # What to play for each row
    about: dict[str, Any] = field(default_factory=dict)  # The bundle's facts, and a `name`
    faces: list[np.ndarray | None] = field(default_factory=list)  # A grey crop for each row
    named: set[Path] = field(default_factory=set)  # The files that a table names


def load(folder: PathLike | None = None, trust_code: bool = False) -> "Predictor":
    """Open a bundle, or the ready model. One that carries code opens only with `trust_code`."""
    return Predictor(open_bundle(locate_bundle(folder), trust_code))


class Predictor:
    """Each network is loaded once. Nothing of a recording is cached, or sent anywhere."""

    def __init__(self, bundle: Bundle, history: pd.DataFrame | None = None) -> None:
        self.bundle, self.index = bundle, bundle.index
        self.history = history  # A row for each epoch, where it has just been trained
        self.labels: list[str] = self.index.labels
        self.modalities: list[str] = list(self.index.dims)
        self.listener = Listener()

    def __repr__(self) -> str:
        reads, gives = ", ".join(self.modalities), ", ".join(self.labels)
        return f"<{self.bundle.model.name}, from {reads} to {gives}>"

    def save(self, folder: PathLike, notes: str = "") -> None:
        """Write a bundle. `notes` go into its model card."""
        from hgf.bundle.packing import write_bundle

        write_bundle(self.bundle, Path(folder).expanduser(), notes)

    @property
    def about(self) -> dict[str, Any]:
        """The bundle's facts, and a name for people."""
        folder, kind = self.bundle.folder, self.bundle.model.name
        if folder == READY.absolute():
            return self.index.model_dump() | {"name": "hgf's ready model"}
        return self.index.model_dump() | {
            "name": f"{folder.resolve().name} ({kind})" if folder else kind
        }

    @property
    def is_made_up(self) -> bool:
        return self.index.data.made_up

    def predict(
        self,
        media: GivenMedia | None = None,
        transcript: PathLike | Table | None = None,
        speakers: PathLike | int | None = None,
        whisper: str = WHISPER,
        *,
        language: str | None = None,
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """A row for each turn: `start, end, speaker, text, emotion, p_…, vote_…, flags`.

        `media` is a file, `(samples, rate)` or an `hgf.Media`. `transcript` is a file, a DataFrame
        or a list of dicts; with none, `whisper` transcribes. `speakers` is a number, an RTTM file,
        "auto", "none", "channels" or "tracks". `progress` is told the share that has been heard.
        """
        options: dict[str, Any] = {"language": language, "encoding": encoding, "progress": progress}
        return self.answer(media, transcript, speakers, whisper, **options).rows

    def answer(
        self,
        media: GivenMedia | None = None,
        transcript: PathLike | Table | None = None,
        speakers: PathLike | int | None = None,
        whisper: str = WHISPER,
        *,
        language: str | None = None,
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> Answer:
        """As `predict`, with all else that a page shows."""
        self.require_extractors()
        request = Request(
            parse_speakers(speakers), str(whisper), parse_language(language), encoding, progress
        )
        if isinstance(transcript, str | os.PathLike):
            transcript = Path(transcript).expanduser() if transcript else None
        with opened(media) as recording:
            found = read_conversation(recording, transcript, request, self.listener)
            utterances, features = self.describe(
                self._in_language(found.utterances, found.language)
            )
        if self.is_made_up:
            note("This model learnt from made-up data, so its labels mean nothing on real speech.")
        rows = _with_table_columns(self.rows(found.turns, utterances, features), found.places)
        gone = recording.path.as_posix() if recording and recording.is_temporary else None
        clips = [u.audio or u.video for u in found.utterances]
        previews = features["visual"].previews if "visual" in features else {}
        return Answer(
            rows,
            [None if clip and clip.path == gone else clip for clip in clips],
            self.about,
            [previews.get(utterance.key) for utterance in utterances],
            _files_named(found.places, transcript),
        )

    def live(self, history: int = HISTORY) -> Live:
        """A conversation to `add` turns to as they come, which holds up to `history` of them."""
        return Live(self, history)

    def warm_up(self) -> None:
        """Load the text encoder now, so that the first turn does not wait for it."""
        if "text" in self.modalities:
            self.live().add("Hello.")

    def _in_language(self, utterances: list[Utterance], spoken: str | None) -> list[Utterance]:
        own = self.index.language
        if "text" not in self.modalities or not (own and spoken) or spoken == own:
            return utterances
        note(
            f"The speech is in '{spoken}', and this model reads '{own}', so trust its labels less. "
            f"If the speech is in '{own}', add --language {own}."
        )
        return [replace(u, flags=(*u.flags, "other_language")) for u in utterances]

    def require_extractors(self) -> None:
        if not self.bundle.extractors:
            raise UserError(
                "This model was trained on a feature pickle, so it cannot read raw media or "
                "text. Train on the corpus itself."
            )

    def screened(self, given: list[Utterance]) -> list[Utterance]:
        """With just what this model reads, and their faults flagged. Paths are absolute."""
        corpus = Corpus(Path(), given)
        return screen(corpus, [m for m in modalities_of(corpus) if m in self.modalities]).utterances

    def describe(self, given: list[Utterance]) -> tuple[list[Utterance], dict[str, Vectors]]:
        """The utterances, screened, and their features."""
        utterances = self.screened(given)
        features = {
            modality: replace(self.bundle.extractors[modality].extract(utterances), width=width)
            for modality, width in self.index.dims.items()
        }
        if not any(vectors.by_key for vectors in features.values()):
            flags = sorted({flag for found in self._flags(utterances, features) for flag in found})
            raise UserError(
                f"This model reads {' and '.join(self.modalities)}, and no turn has any"
                f"{' (' + ', '.join(flags) + ')' if flags else ''}. Check the input."
            )
        if lacking := [m for m in self.modalities if not features[m].by_key]:
            note(f"Predicting without {' or '.join(lacking)}, which the input does not give.")
        return utterances, features

    def rows(
        self,
        turns: Sequence[Turn],
        utterances: Sequence[Utterance],
        features: Mapping[str, Vectors],
    ) -> pd.DataFrame:
        dialogues = group_dialogues(utterances)
        graphs = [build_graph(d, features, self.labels, self.index.window) for d in dialogues]
        prediction = self.bundle.model.predict(graphs)
        # Back from dialogue after dialogue to the input's order
        places = {u.key: n for n, u in enumerate(u for dialogue in dialogues for u in dialogue)}
        order = [places[utterance.key] for utterance in utterances]
        probabilities = prediction.probabilities[order]
        names = self.bundle.model.class_names()
        always = ["made_up_model"] if self.is_made_up else []
        no_head = np.full(len(order), UNKNOWN)
        columns: dict[str, Any] = {
            "start": np.array([turn.start for turn in turns], float),
            "end": np.array([turn.end for turn in turns], float),
            "speaker": [turn.speaker for turn in turns],
            "text": [turn.text for turn in turns],
            "emotion": names[probabilities.argmax(axis=1)],
            **{f"p_{label}": probabilities[:, n] for n, label in enumerate(self.labels)},
            **{
                f"vote_{m}": names[prediction.heads.get(m, no_head)[order]] for m in self.modalities
            },
            "flags": [
                " ".join(sorted(flags + always)) for flags in self._flags(utterances, features)
            ],
        }
        if len(dialogues) > 1:
            columns["dialogue"] = [utterance.dialogue for utterance in utterances]
        return pd.DataFrame(columns)

    def _flags(
        self, utterances: Sequence[Utterance], features: Mapping[str, Vectors]
    ) -> list[list[str]]:
        typical = self.bundle.typical
        unusual = {m: typical[m].unusual_keys(found.by_key) for m, found in features.items()}
        return [
            sorted(
                flags_of(u, features)
                | {f"unusual_{modality}" for modality, keys in unusual.items() if u.key in keys}
            )
            for u in utterances
        ]


def _with_table_columns(rows: pd.DataFrame, places: Sequence[Place]) -> pd.DataFrame:
    """A table's ids and other columns follow ours. One that is named like ours gets a prefix."""
    kept = {"dialogue": [p.dialogue for p in places], "utterance": [p.id for p in places]}
    kept = {name: cells for name, cells in kept.items() if any(cells)}
    for column in places[0].others:
        name = column
        while name in rows or name in kept or name.startswith(("p_", "vote_")):
            name = f"input_{name}"
        kept[name] = [place.others.get(column, "") for place in places]
    return pd.concat([rows.drop(columns="dialogue", errors="ignore"), pd.DataFrame(kept)], axis=1)


def _files_named(places: Sequence[Place], transcript: Table | None) -> set[Path]:
    """Even a `media` cell that a given recording stood in for."""
    folder = transcript.parent if isinstance(transcript, Path) else Path()
    cells = {folder / cell for place in places if (cell := place.others.get("media"))}
    return cells | {Path(clip.path) for place in places for clip in place.clips if clip}
