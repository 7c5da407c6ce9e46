"""Scores from a table of predictions. Each is a fraction, and a mean over seeds.

The table has a row for each seed and utterance, with the columns `seed`, `label` and `predicted`.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

NEUTRAL = "neutral"
TITLES = {
    "weighted_f1": "Weighted F1",
    "macro_f1": "Macro F1",
    "accuracy": "Accuracy",
    "unweighted_accuracy": "Unweighted accuracy",
    "micro_f1_without_neutral": "Micro F1 without neutral",
}
MACRO_F1_MEANING = "Macro F1 is the mean F1 of the classes that occur among the true labels."


@dataclass(frozen=True)
class Tally:
    """Counts of utterances, whose last axis is the label. Scores keep the other axes."""

    labels: list[str]
    support: np.ndarray  # Utterances that have the label
    answers: np.ndarray  # Utterances that were given it
    hits: np.ndarray  # Utterances that have it and were given it

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        by: Sequence[str] = ("seed",),
        column: str = "predicted",
        labels: Iterable[str] = (),
    ) -> "Tally":
        """Count the answers in `column`, with a sorted axis for each column in `by`.

        `labels` are counted even if the table lacks them.
        """
        names = pd.Index(sorted({*labels, *table["label"].unique(), *table[column].unique()}))
        true = names.get_indexer(table["label"])
        said = names.get_indexer(table[column])
        places = [pd.factorize(table[name], sort=True)[0] for name in by]
        shape = [place.max() + 1 for place in places]
        support, answers, hits = np.zeros((3, *shape, len(names)))
        np.add.at(support, (*places, true), 1)
        np.add.at(answers, (*places, said), 1)
        np.add.at(hits, (*places, true), true == said)
        return cls(list(names), support, answers, hits)

    def precision(self) -> np.ndarray:
        return self.hits / self.answers.clip(min=1)

    def recall(self) -> np.ndarray:
        return self.hits / self.support.clip(min=1)

    def f1(self) -> np.ndarray:
        return 2 * self.hits / (self.support + self.answers).clip(min=1)

    def weighted_f1(self) -> np.ndarray:
        return _mean(self.f1(), self.support)

    def scores(self) -> dict[str, np.ndarray]:
        # The true labels alone choose the classes, so any two models are averaged over the same.
        occurs = self.support > 0
        found = {
            "weighted_f1": self.weighted_f1(),
            "macro_f1": _mean(self.f1(), occurs),
            "accuracy": _mean(self.recall(), self.support),
            "unweighted_accuracy": _mean(self.recall(), occurs),
        }
        if NEUTRAL in self.labels:
            emotional = np.array(self.labels) != NEUTRAL
            weights = (self.support + self.answers) * emotional
            found["micro_f1_without_neutral"] = _mean(self.f1(), weights)
        return found


def score(labels: Sequence[str], predicted: Sequence[str]) -> dict[str, float]:
    """Every score of one list of answers."""
    table = pd.DataFrame({"label": labels, "predicted": predicted, "seed": 0})
    return {name: float(value[0]) for name, value in Tally.of(table).scores().items()}


def score_seeds(
    table: pd.DataFrame, column: str = "predicted", labels: Iterable[str] = ()
) -> dict[str, float]:
    """Each score's mean, and with two or more seeds its standard deviation as `<score>_sd`."""
    tally = Tally.of(table, column=column, labels=labels)
    scores = tally.scores()
    found = {name: float(values.mean()) for name, values in scores.items()}
    if len(tally.hits) > 1:
        found |= {f"{name}_sd": float(values.std(ddof=1)) for name, values in scores.items()}
    return found | {"utterances": int(tally.support[0].sum())}


def score_majority(training: Iterable[str], test: Sequence[str]) -> dict[str, Any]:
    """The scores on the `test` labels of always giving the commonest `training` label."""
    counts = Counter(training)
    label = max(sorted(counts), key=counts.__getitem__)
    return {**score(test, [label] * len(test)), "label": label}


def score_classes(table: pd.DataFrame, labels: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each label. One that no utterance has gets None for its scores."""
    tally = Tally.of(table, labels=labels)
    by_seed = {"precision": tally.precision(), "recall": tally.recall(), "f1": tally.f1()}
    rows = []
    for place, label in enumerate(tally.labels):
        utterances = int(tally.support[0, place])
        row: dict[str, Any] = {"label": label} | dict.fromkeys([*by_seed, "f1_sd"])
        if utterances:
            row |= {name: float(values[:, place].mean()) for name, values in by_seed.items()}
            if len(tally.hits) > 1:
                row["f1_sd"] = float(by_seed["f1"][:, place].std(ddof=1))
        rows.append(row | {"utterances": utterances})
    return rows


def confusion(table: pd.DataFrame, labels: Sequence[str]) -> list[list[float]]:
    """Utterances for each true label (row) and predicted one (column), as a mean over seeds."""
    counts = pd.crosstab(table["label"], table["predicted"])
    counts = counts.reindex(index=labels, columns=labels, fill_value=0)
    return list((counts / table["seed"].nunique()).to_numpy().tolist())


def first_seed(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each utterance."""
    return table[table["seed"] == table["seed"].iloc[0]]


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(axis=-1) / weights.sum(axis=-1).clip(min=1)
