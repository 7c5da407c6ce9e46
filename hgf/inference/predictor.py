"""A bundle at work: the extractors that training used, then its model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hgf.compute.progress import note
from hgf.corpora.corpus import Corpus
from hgf.corpora.screening import modalities_of, screen
from hgf.data.schema import Clip, Utterance, group_dialogues
from hgf.errors import UserError
from hgf.graphs.build import build_graph
from hgf.graphs.graphset import UNKNOWN
from hgf.graphs.masking import flags_of
from hgf.inference.bundle import Bundle, open_bundle
from hgf.inference.conversation import read_conversation
from hgf.inference.defaults import WHISPER
from hgf.transcripts.turn import Turn
from hgf.vectors import Vectors

PathLike = str | Path


@dataclass(frozen=True)
class Answer:
    rows: pd.DataFrame
    clips: list[Clip | None]  # What to play for each row


def load(folder: PathLike, trust_code: bool = False) -> "Predictor":
    """Open a bundle. One that carries its maker's own code opens only with `trust_code`."""
    return Predictor(open_bundle(Path(folder).expanduser(), trust_code))


class Predictor:
    """Each network is loaded once. Nothing of a recording is cached, or sent anywhere."""

    def __init__(self, bundle: Bundle, history: pd.DataFrame | None = None) -> None:
        self.bundle, self.facts = bundle, bundle.facts
        self.history = history  # A row for each epoch, where it has just been trained
        self.labels: list[str] = self.facts["labels"]
        self.modalities: list[str] = list(self.facts["dims"])

    def __repr__(self) -> str:
        reads, gives = ", ".join(self.modalities), ", ".join(self.labels)
        return f"<{self.bundle.model.name}, from {reads} to {gives}>"

    def save(self, folder: PathLike, notes: str = "") -> None:
        """Write a bundle. `notes` go into its model card."""
        from hgf.inference.packing import write_bundle

        write_bundle(self.bundle, Path(folder).expanduser(), notes)

    def predict(
        self,
        media: PathLike | None = None,
        transcript: PathLike | None = None,
        speakers: PathLike | None = None,
        whisper: str = WHISPER,
    ) -> pd.DataFrame:
        """A row for each turn: `start, end, speaker, text, emotion, p_…, vote_…, flags`.

        `speakers` is an RTTM file or "channels". `whisper` is used when there is no transcript.
        """
        return self.answer(media, transcript, speakers, whisper).rows

    def answer(
        self,
        media: PathLike | None,
        transcript: PathLike | None,
        speakers: PathLike | None,
        whisper: str,
    ) -> Answer:
        self.require_extractors()
        media, transcript = (Path(p).expanduser() if p else None for p in (media, transcript))
        conversation = read_conversation(media, transcript, str(speakers or ""), whisper)
        utterances, features = self.describe(conversation.utterances)
        rows = self.rows(conversation.turns, utterances, features)
        return Answer(rows, [u.audio or u.video for u in conversation.utterances])

    def require_extractors(self) -> None:
        if not self.bundle.extractors:
            raise UserError(
                "This model was trained on a feature pickle, so it cannot read raw media or "
                "text. Train on the corpus itself."
            )

    def describe(self, given: list[Utterance]) -> tuple[list[Utterance], dict[str, Vectors]]:
        """The utterances with their faults flagged, and their features. Paths are absolute."""
        corpus = Corpus(Path(), given)
        offered = [m for m in modalities_of(corpus) if m in self.modalities]
        utterances = screen(corpus, offered).utterances
        features = {
            modality: replace(self.bundle.extractors[modality].extract(utterances), width=width)
            for modality, width in self.facts["dims"].items()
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
        graphs = [build_graph(d, features, self.labels, self.facts["window"]) for d in dialogues]
        prediction = self.bundle.model.predict(graphs)
        # Back from dialogue after dialogue to the input's order
        places = {u.key: n for n, u in enumerate(u for dialogue in dialogues for u in dialogue)}
        order = [places[utterance.key] for utterance in utterances]
        probabilities = prediction.probabilities[order]
        names = self.bundle.model.class_names()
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
            "flags": [" ".join(flags) for flags in self._flags(utterances, features)],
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
