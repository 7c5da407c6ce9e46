"""Scores from a table of predictions. Each is a fraction, and a mean over seeds."""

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


@dataclass(frozen=True)
class Tally:
    """Counts of utterances, whose last axis is the label. Scores keep the other axes."""

    labels: list[str]
    support: np.ndarray  # Those that have the label
    answers: np.ndarray  # Those that were given it
    hits: np.ndarray

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        by: Sequence[str] = ("seed",),
        column: str = "predicted",
        labels: Iterable[str] = (),
    ) -> "Tally":
        """An axis for each column of `by`, in sorted order. The table's labels join `labels`."""
        names = sorted({*labels, *table["label"].unique(), *table[column].unique()})
        true, said = (pd.Index(names).get_indexer(table[name]) for name in ("label", column))
        places = [pd.factorize(table[name], sort=True)[0] for name in by]
        counts = np.zeros((3, *(place.max() + 1 for place in places), len(names)))
        for part, label, weight in zip(
            counts, (true, said, true), (1, 1, true == said), strict=True
        ):
            np.add.at(part, (*places, label), weight)
        return cls(names, *counts)

    def precision(self) -> np.ndarray:
        return self.hits / self.answers.clip(min=1)

    def recall(self) -> np.ndarray:
        return self.hits / self.support.clip(min=1)

    def f1(self) -> np.ndarray:
        return 2 * self.hits / (self.support + self.answers).clip(min=1)

    def weighted_f1(self) -> np.ndarray:
        return _mean(self.f1(), self.support)

    def scores(self) -> dict[str, np.ndarray]:
        found = {
            "weighted_f1": self.weighted_f1(),
            "macro_f1": _mean(self.f1(), self.support + self.answers > 0),
            "accuracy": _mean(self.recall(), self.support),
            "unweighted_accuracy": _mean(self.recall(), self.support > 0),
        }
        if NEUTRAL in self.labels:
            emotional = np.array(self.labels) != NEUTRAL
            weights = (self.support + self.answers) * emotional
            found["micro_f1_without_neutral"] = _mean(self.f1(), weights)
        return found


def score(labels: Sequence[str], predicted: Sequence[str]) -> dict[str, float]:
    table = pd.DataFrame({"label": labels, "predicted": predicted, "seed": 0})
    return {name: float(value[0]) for name, value in Tally.of(table).scores().items()}


def score_seeds(
    table: pd.DataFrame, column: str = "predicted", labels: Iterable[str] = ()
) -> dict[str, float]:
    """Means, and with two or more seeds the sample standard deviations as `<score>_sd`."""
    tally = Tally.of(table, column=column, labels=labels)
    scores, several = tally.scores(), len(tally.hits) > 1
    means = {name: float(values.mean()) for name, values in scores.items()}
    spreads = {f"{name}_sd": float(x.std(ddof=1)) for name, x in scores.items() if several}
    return {**means, **spreads, "utterances": int(tally.support[0].sum())}


def score_majority(training: Iterable[str], test: Sequence[str]) -> dict[str, Any]:
    """Always answering with training's commonest label."""
    counts = Counter(training)
    label = max(sorted(counts), key=counts.__getitem__)
    return {**score(test, [label] * len(test)), "label": label}


def score_classes(table: pd.DataFrame, labels: Sequence[str]) -> list[dict[str, Any]]:
    tally = Tally.of(table, labels=labels)
    precision, recall, f1 = tally.precision(), tally.recall(), tally.f1()
    return [
        {
            "label": label,
            "precision": float(precision[:, n].mean()),
            "recall": float(recall[:, n].mean()),
            "f1": float(f1[:, n].mean()),
            "f1_sd": float(f1[:, n].std(ddof=1)) if len(f1) > 1 else None,
            "utterances": int(tally.support[0, n]),
        }
        for n, label in enumerate(tally.labels)
    ]


def confusion(table: pd.DataFrame, labels: Sequence[str]) -> list[list[float]]:
    """Utterances for each true label (row) and predicted one (column), as a mean over seeds."""
    counts = Counter(zip(table["label"], table["predicted"], strict=True))
    seeds = table["seed"].nunique()
    return [[counts[true, said] / seeds for said in labels] for true in labels]


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(axis=-1) / weights.sum(axis=-1).clip(min=1)
