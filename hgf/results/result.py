"""What labelling gives: a conversation, with a model's answer beside each turn."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hgf.conversation.conversation import Conversation
from hgf.data.emotions import valence
from hgf.data.result_columns import PROBABILITY, VOTE, Record
from hgf.data.turn import Turn

CHECKED = {True: "yes", False: "no", None: ""}


@dataclass(frozen=True)
class Answer:
    """What a model says of one turn. It is empty for a turn that no model has seen."""

    emotion: str = ""
    probabilities: Mapping[str, float] = field(default_factory=dict)
    votes: Mapping[str, str | None] = field(default_factory=dict)  # Each modality's own label
    flags: tuple[str, ...] = ()  # The turn's own flags, and the model's
    model: str = ""
    face: np.ndarray | None = None  # A grey crop of the face that the model saw


@dataclass(frozen=True)
class Result:
    """A labelled conversation. A new run replaces the answers, and leaves the turns as they are.

    Args:
        conversation: The turns, with whatever a person has set.
        answers: One for each turn.
        trained_on: The model's training data, in words. A saved table does not keep it.
    """

    conversation: Conversation
    answers: list[Answer]
    trained_on: str = ""

    def __iter__(self) -> Iterator[tuple[Turn, Answer]]:
        return zip(self.conversation.turns, self.answers, strict=True)

    @property
    def labels(self) -> list[str]:
        """The labels that the model can give."""
        return list({label: 0 for answer in self.answers for label in answer.probabilities})

    @property
    def modalities(self) -> list[str]:
        """The modalities that the model can read."""
        return list({modality: 0 for answer in self.answers for modality in answer.votes})

    def rows(self) -> pd.DataFrame:
        """A row for each turn. docs/predict.md lists the columns."""
        turns = self.conversation.turns
        columns: dict[str, Any] = {
            "start": np.array([turn.start for turn in turns], float),
            "end": np.array([turn.end for turn in turns], float),
            "speaker": [turn.speaker for turn in turns],
            "text": [turn.text for turn in turns],
            **self._model_columns(),
            "arousal": np.array([turn.arousal for turn in turns], float),
            "language": [turn.language for turn in turns],
            "label": [turn.label for turn in turns],
            "checked": [CHECKED[turn.checked] for turn in turns],
        }
        only_if_filled = {
            "edited": [" ".join(turn.edited) for turn in turns],
            "recording": [turn.recording for turn in turns],
            "dialogue": [turn.dialogue for turn in turns],
        }
        columns |= {name: cells for name, cells in only_if_filled.items() if any(cells)}
        columns["utterance"] = [turn.id for turn in turns]
        for name in {name: 0 for turn in turns for name in turn.columns}:
            columns[name] = [turn.columns.get(name, "") for turn in turns]
        return pd.DataFrame(columns)

    def _model_columns(self) -> dict[str, Any]:
        answers = self.answers
        columns: dict[str, Any] = {"emotion": [answer.emotion for answer in answers]}
        for label in self.labels:
            cells = [answer.probabilities.get(label) for answer in answers]
            columns[PROBABILITY + label] = np.array(cells, np.float32)
        for modality in self.modalities:
            columns[VOTE + modality] = np.array([a.votes.get(modality) for a in answers], object)
        columns["flags"] = [" ".join(answer.flags) for answer in answers]
        columns["model"] = [answer.model for answer in answers]
        columns["valence"] = np.array([valence(a.probabilities) for a in answers], float)
        return columns


def records(rows: pd.DataFrame) -> list[Record]:
    """The rows as JSON takes them, with None for a missing number or vote."""
    names = list(rows.columns)
    found = []
    for row in rows.to_numpy(object, na_value=None).tolist():
        cells = [round(cell, 6) if isinstance(cell, float) else cell for cell in row]
        found.append(dict(zip(names, cells, strict=True)))
    return found
