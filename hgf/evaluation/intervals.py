"""How far weighted F1 might move with other dialogues and other seeds.

Each is left out in turn (the jackknife), and Student's t allows for how few there are. Percentiles
of a bootstrap are far too narrow with a handful of either.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from hgf.evaluation.scores import Tally, first_seed

QUANTILE = 0.975  # For a 95% interval
FEWEST_DIALOGUES = 5
FEWEST_SEEDS = 3
STRETCHES = 10
WANTED_REACH = 0.05  # How closely a score must be known before its labels count as enough
ENCODER = "finetune_seed"  # An optional column. Seeds that share an encoder count as one.
NO_VARIANCE = 1e-18


@dataclass(frozen=True)
class Interval:
    """A score, or a difference between two, with its 95% interval."""

    value: float
    low: float | None  # None where there are too few dialogues to say
    high: float | None
    seeds: int

    @property
    def verdict(self) -> str:
        """What the interval of a difference shows."""
        if self.low is None or self.high is None:
            return "too few dialogues"
        if self.seeds < FEWEST_SEEDS:
            return "too few seeds"
        if self.low > 0:
            return "better"
        return "worse" if self.high < 0 else "not shown"


@dataclass(frozen=True)
class _Jackknife:
    """One system's weighted F1, for each seed and with each dialogue left out."""

    by_seed: pd.Series
    without_each_dialogue: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> "_Jackknife":
        tally = Tally.of(table, ("seed", "dialogue"))
        parts = (tally.support, tally.answers, tally.hits)
        whole = Tally(tally.labels, *(part.sum(axis=1) for part in parts))
        rest = Tally(tally.labels, *(part.sum(axis=1, keepdims=True) - part for part in parts))
        by_seed = pd.Series(whole.weighted_f1())
        if ENCODER in table:
            by_seed = by_seed.groupby(table.groupby("seed")[ENCODER].first().to_numpy()).mean()
        return cls(by_seed, rest.weighted_f1().mean(axis=0))


def interval(table: pd.DataFrame) -> Interval:
    """One system's weighted F1, as a mean over its seeds.

    This is Wilson's interval, for as many independent utterances as would have the jackknife's
    variance. So it stays wide where a small sample happens to hold few mistakes, or none.
    """
    scores = _Jackknife.of(table)
    value = float(scores.by_seed.mean())
    if has_few_dialogues(table):
        return Interval(value, None, None, len(scores.by_seed))
    variance, freedom = _luck(table, scores.without_each_dialogue, [scores.by_seed])
    worth = _worth(table, value, variance)
    pull = float(stdtrit(freedom, QUANTILE)) ** 2 / worth
    centre = (value + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    low = min(max(centre - reach, 0.0), value)
    high = max(min(centre + reach, 1.0), value)
    return Interval(value, low, high, len(scores.by_seed))


def paired_difference(ours: pd.DataFrame, reference: pd.DataFrame) -> Interval | None:
    """Our weighted F1 less the reference's. None unless both scored the same utterances."""
    if _scored(ours) != _scored(reference):
        return None
    own = _Jackknife.of(ours)
    other = _Jackknife.of(reference)
    value = float(own.by_seed.mean() - other.by_seed.mean())
    seeds = min(len(own.by_seed), len(other.by_seed))
    if has_few_dialogues(ours):
        return Interval(value, None, None, seeds)
    by_seed = [own.by_seed, other.by_seed]
    if ENCODER in ours and ENCODER in reference and own.by_seed.index.equals(other.by_seed.index):
        by_seed = [own.by_seed - other.by_seed]  # The luck of an encoder that both share cancels.
    left_out = own.without_each_dialogue - other.without_each_dialogue
    variance, freedom = _luck(ours, left_out, by_seed)
    if variance < NO_VARIANCE:
        return Interval(value, round(value, 9), round(value, 9), seeds)
    reach = float(stdtrit(freedom, QUANTILE)) * math.sqrt(variance)
    return Interval(value, value - reach, value + reach, seeds)


def utterances_needed(table: pd.DataFrame) -> int | None:
    """Roughly how many utterances would give the score to within 0.05. None if these do."""
    found = interval(table)
    middle = 0.5
    clustering = 1.0  # How many of these utterances are worth an independent one
    utterances = len(first_seed(table))
    if found.low is not None and found.high is not None:
        if found.high - found.low <= 2 * WANTED_REACH:
            return None
        middle = (found.low + found.high) / 2
        variance, _ = _luck(table, _Jackknife.of(table).without_each_dialogue, [])
        clustering = utterances / _worth(table, found.value, variance)
    needed = clustering * middle * (1 - middle) * (ndtri(QUANTILE) / WANTED_REACH) ** 2
    # Where there are that many already, the seeds are what widens the interval.
    return 100 * math.ceil(needed / 100) if needed > utterances else None


def has_unsteady_seeds(table: pd.DataFrame) -> bool:
    """Whether the luck of its seeds alone leaves the score unknown to within 0.05."""
    scores = _Jackknife.of(table).by_seed
    return len(scores) > 1 and scores.sem() * stdtrit(len(scores) - 1, QUANTILE) > WANTED_REACH


def has_few_dialogues(table: pd.DataFrame) -> bool:
    """Whether there are under five, or a few long ones outweigh the rest."""
    return round(_effective_dialogues(table)) < FEWEST_DIALOGUES


def in_stretches(table: pd.DataFrame) -> pd.DataFrame:
    """If it has too few dialogues, ten stretches of consecutive utterances take their place."""
    if not has_few_dialogues(table):
        return table
    seeds = table.groupby("seed")["label"]
    return table.assign(dialogue=seeds.cumcount() * STRETCHES // seeds.transform("size"))


def _effective_dialogues(table: pd.DataFrame) -> float:
    """Kish's count, which is less than their number where their lengths differ."""
    sizes = table["dialogue"].value_counts().to_numpy(float)
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def _luck(
    table: pd.DataFrame, left_out: np.ndarray, by_seed: list[pd.Series]
) -> tuple[float, float]:
    """The variance that dialogues and seeds give, and Satterthwaite's degrees of freedom."""
    variances = [float(left_out.var()) * (len(left_out) - 1)]
    freedoms = [_effective_dialogues(table) - 1]
    for scores in by_seed:
        if len(scores) > 1:
            variances.append(float(scores.var()) / len(scores))
            freedoms.append(len(scores) - 1)
    total = sum(variances)
    if total < NO_VARIANCE:
        return 0.0, freedoms[0]
    return total, total**2 / float((np.square(variances) / freedoms).sum())


def _worth(table: pd.DataFrame, value: float, variance: float) -> float:
    """How many independent utterances give that variance. It is never more than there are."""
    utterances = len(first_seed(table))
    return min(utterances, value * (1 - value) / variance) if variance else utterances


def _scored(table: pd.DataFrame) -> Counter[tuple[str, ...]]:
    rows = first_seed(table)
    return Counter(zip(rows["dialogue"], rows["utterance"], rows["label"], strict=True))
