"""How far weighted F1 might move with other dialogues and other seeds.

Each is left out in turn (the jackknife), and Student's t allows for how few there are. Percentiles
of a bootstrap are far too narrow with a handful of either.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hgf.evaluation.scores import Tally

LEVEL = 0.95
FEWEST_DIALOGUES, FEWEST_SEEDS = 5, 3
ROW = ["dialogue", "utterance", "label"]
ENCODER = "finetune_seed"  # The column, if there are several. Seeds that share one count as one.
Luck = tuple[float, float]  # A variance, and its degrees of freedom


@dataclass(frozen=True)
class Interval:
    value: float
    low: float | None  # None where there are too few dialogues to say
    high: float | None
    seeds: int

    @property
    def verdict(self) -> str:
        """On a difference."""
        if self.low is None or self.high is None:
            return "too few dialogues"
        if self.seeds < FEWEST_SEEDS:
            return "too few seeds"
        return "better" if self.low > 0 else "worse" if self.high < 0 else "not shown"


@dataclass(frozen=True)
class _Scores:
    by_seed: pd.Series
    without_each_dialogue: np.ndarray
    dialogues: float  # Fewer than their number where a few long ones outweigh the rest

    @classmethod
    def of(cls, table: pd.DataFrame) -> "_Scores":
        tally = Tally.of(table, ("seed", "dialogue"))
        parts = (tally.support, tally.answers, tally.hits)
        whole = Tally(tally.labels, *(part.sum(axis=1) for part in parts))
        rest = Tally(tally.labels, *(part.sum(axis=1, keepdims=True) - part for part in parts))
        by_seed = pd.Series(whole.weighted_f1())
        if ENCODER in table:
            by_seed = by_seed.groupby(table.groupby("seed")[ENCODER].first().to_numpy()).mean()
        sizes = tally.support[0].sum(axis=1)
        return cls(by_seed, rest.weighted_f1().mean(axis=0), sizes.sum() ** 2 / (sizes @ sizes))


def interval(table: pd.DataFrame) -> Interval:
    """For one system's weighted F1, as a mean over its seeds."""
    scores = _Scores.of(table)
    found = _around([scores.by_seed], scores.without_each_dialogue, scores.dialogues)
    if found.low is None or found.high is None or found.low == found.high:
        return Interval(
            found.value, None, None, found.seeds
        )  # All right, say, which bounds nothing
    return Interval(found.value, max(found.low, 0), min(found.high, 1), found.seeds)


def paired_difference(ours: pd.DataFrame, reference: pd.DataFrame) -> Interval | None:
    """None unless both scored the same utterances."""
    if _scored(ours) != _scored(reference):
        return None
    a, b = _Scores.of(ours), _Scores.of(reference)
    # Both sides have the luck of an encoder that they share, so it cancels.
    paired = ENCODER in ours and ENCODER in reference and a.by_seed.index.equals(b.by_seed.index)
    terms = [a.by_seed - b.by_seed] if paired else [a.by_seed, -b.by_seed]
    return _around(terms, a.without_each_dialogue - b.without_each_dialogue, a.dialogues)


def _scored(table: pd.DataFrame) -> Counter[tuple[str, ...]]:
    one_seed = table[table["seed"] == table["seed"].iloc[0]]
    return Counter(zip(*(one_seed[column].tolist() for column in ROW), strict=True))


def _around(terms: list[pd.Series], left_out: np.ndarray, dialogues: float) -> Interval:
    """Around the sum of the terms' means."""
    value, seeds = float(sum(term.mean() for term in terms)), min(map(len, terms))
    if round(dialogues) < FEWEST_DIALOGUES:
        return Interval(value, None, None, seeds)
    lucks: list[Luck] = [(float(left_out.var()) * (len(left_out) - 1), dialogues - 1)]
    lucks += [(term.var() / len(term), len(term) - 1) for term in terms if len(term) > 1]
    variance = sum(part for part, _ in lucks)
    if variance < 1e-18:
        return Interval(value, round(value, 9), round(value, 9), seeds)
    freedom = variance**2 / sum(part**2 / count for part, count in lucks)  # Satterthwaite's
    reach = float(stdtrit(freedom, (1 + LEVEL) / 2) * variance**0.5)
    return Interval(value, value - reach, value + reach, seeds)
