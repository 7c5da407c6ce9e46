"""Means, intervals and differences between groups. Each recording is one observation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from math import sqrt

import pandas as pd
from scipy.special import stdtr, stdtrit

LEVEL = 0.05
FEWEST = 3  # Recordings in a group, for an interval or a test
MOST_COMPARED = 6  # Groups. The pairs of more would be too many to read, or to find anything in.
NO_SPREAD = 1e-9


@dataclass(frozen=True)
class Estimate:
    """A mean, and its 95% interval if the recordings are enough and differ at all."""

    mean: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Difference:
    """The `second` group's mean of a `measure`, less the `first`'s.

    `p` is corrected for every other comparison that was made with it.
    """

    measure: str
    first: str
    second: str
    estimate: Estimate
    p: float

    @property
    def pair(self) -> str:
        return f"{self.second} minus {self.first}"

    @property
    def is_clear(self) -> bool:
        return self.p < LEVEL


def estimate(values: pd.Series) -> Estimate:
    """Student's interval for the mean of a value for each recording."""
    if len(values) < FEWEST or values.std() < NO_SPREAD:
        return Estimate(values.mean())
    return _t_test(values.mean(), values.sem(), len(values) - 1)[0]


def differences(groups: Mapping[str, pd.DataFrame]) -> list[Difference]:
    """Compare each pair of groups in each measure, where a test can be made.

    Args:
        groups: Each has a row for each of its recordings, by name, and a column for each measure.
    """
    if len(groups) > MOST_COMPARED:
        return []
    found = []
    for first, second in combinations(groups, 2):
        for measure in groups[first]:
            test = _compared(groups[first][measure].dropna(), groups[second][measure].dropna())
            if test:
                found.append(Difference(str(measure), first, second, *test))
    return _with_holms_correction(found)


def _compared(first: pd.Series, second: pd.Series) -> tuple[Estimate, float] | None:
    """Paired where the groups share recordings, and Welch's test where they do not."""
    if min(len(first), len(second)) < FEWEST:
        return None
    gap = second.mean() - first.mean()
    # Each recording's part in the error. Those of one that is in both groups can cancel.
    parts = _parts_of_error(second).sub(_parts_of_error(first), fill_value=0)
    error = sqrt((parts**2).sum())
    freedom: float = min(len(first), len(second)) - 1
    is_paired = len(parts) == len(first) == len(second)
    if error < NO_SPREAD:
        return None
    if is_paired:
        return _t_test(gap, error, freedom)
    if len(parts) == len(first) + len(second):
        freedom = error**4 / sum(side.sem() ** 4 / (len(side) - 1) for side in (first, second))

    # A small group may show a rare label in no recording. It then has no spread, and Welch's test
    # alone would take its mean as exact. So the test that pools the spread must agree.
    pooled_freedom = len(first) + len(second) - 2
    squares = sum(side.var() * (len(side) - 1) for side in (first, second))
    pooled_error = sqrt(squares / pooled_freedom * (1 / len(first) + 1 / len(second)))
    tests = _t_test(gap, error, freedom), _t_test(gap, pooled_error, pooled_freedom)
    widest = min((interval for interval, _ in tests), key=lambda interval: interval.low or 0.0)
    return widest, max(p for _, p in tests)


def _parts_of_error(values: pd.Series) -> pd.Series:
    return (values - values.mean()) / sqrt(len(values) * (len(values) - 1))


def _t_test(mean: float, error: float, freedom: float) -> tuple[Estimate, float]:
    margin = stdtrit(freedom, 1 - LEVEL / 2) * error
    return Estimate(mean, mean - margin, mean + margin), 2 * stdtr(freedom, -abs(mean) / error)


def _with_holms_correction(found: list[Difference]) -> list[Difference]:
    corrected = list(found)
    highest = 0.0
    for rank, at in enumerate(sorted(range(len(found)), key=lambda at: found[at].p)):
        highest = max(highest, min(1.0, (len(found) - rank) * found[at].p))
        corrected[at] = replace(found[at], p=highest)
    return corrected
