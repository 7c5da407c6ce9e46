"""Windows of speech in groups, and the signs that two groups are different people."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from hgf.data.schema import Seconds
from hgf.speech.voices import Windows, unit

ROUNDS = 2
NEIGHBOURS = 8
TIMBRE_WEIGHT = 0.03
OVERLAP: Seconds = 2.0  # Windows of one stretch that start this close share their sound.
MOST_CREDITED: Seconds = 20.0  # In a long recording, even one voice's quirks add up to minutes.
SIGNS = ("distance", "shared neighbours", "speech", "effort", "spread")


def measures_of(windows: Windows) -> np.ndarray:
    """Window by measure: the encoder's vector, and the shape of the spectrum."""
    shape = windows.timbre - windows.timbre.mean(axis=1, keepdims=True)
    return np.hstack([windows.vectors, TIMBRE_WEIGHT * shape])


def smoothed_points(windows: Windows, whitening: np.ndarray) -> np.ndarray:
    """Each window's point plus those of its two neighbours, where no pause lies between."""
    points = unit(measures_of(windows) @ whitening)
    is_joined = _is_joined(windows)[:, None]
    smoothed = points.copy()
    smoothed[1:] += is_joined * points[:-1]
    smoothed[:-1] += is_joined * points[1:]
    return smoothed


def _is_joined(windows: Windows) -> np.ndarray:
    """For each window but the last, whether the next follows with no pause."""
    return windows.start[1:] <= windows.end[:-1] + 1e-6


class Grouping:
    """The windows of one recording, ready to be grouped by voice.

    Args:
        windows: At least two.
        whitening: Shrinks the directions in which one person's voice varies.
    """

    def __init__(self, windows: Windows, whitening: np.ndarray) -> None:
        self.windows = windows
        self.points = unit(measures_of(windows) @ whitening)
        self.weights = np.minimum(windows.seconds, 1).astype(np.float32)
        self.smoothed = smoothed_points(windows, whitening)

        likeness = self.points @ self.points.T
        stretch = np.cumsum([0, *~_is_joined(windows)])
        is_near = np.abs(windows.start[:, None] - windows.start) < OVERLAP
        likeness[is_near & (stretch[:, None] == stretch)] = -np.inf
        count = min(NEIGHBOURS, len(windows) - 1)
        self.neighbours = np.argpartition(-likeness, count, axis=1)[:, :count]

    def first_groups(self, count: int) -> np.ndarray:
        """Each window's group, numbered from 0, for at most `count` groups."""
        return self.settled(fcluster(linkage(self.points, "ward"), count, "maxclust"))

    def settled(self, groups: np.ndarray) -> np.ndarray:
        """The groups, once each window has moved to the nearest."""
        groups = np.unique(groups, return_inverse=True)[1]
        for _ in range(ROUNDS):
            nearest = (self.smoothed @ self.centres(groups).T).argmax(axis=1)
            groups = np.unique(nearest, return_inverse=True)[1]
        return groups

    def centres(self, groups: np.ndarray) -> np.ndarray:
        """Each group's mean point."""
        return unit(self._shares(groups).T @ self.points)

    def signs(self, groups: np.ndarray, effort: np.ndarray) -> np.ndarray:
        """Pair by sign, for the pairs of groups in the order of `np.triu_indices`.

        The signs are the distance between the two mean vectors, the share of one's nearest
        neighbours that lie in the other, the seconds in the smaller, how nearly they differ in
        the direction of `effort`, and how widely this recording's groups are spread.
        """
        members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
        one, other = np.triu_indices(members.shape[1], 1)
        means = self._shares(groups).T @ self.windows.vectors
        difference = unit(means)[one] - unit(means)[other]
        distance = np.square(difference).sum(axis=1) + 1e-4
        links = members.T @ members[self.neighbours].sum(axis=1)
        links /= links.sum(axis=1, keepdims=True)
        shared = np.maximum(links[one, other], links[other, one])
        seconds = self.windows.seconds @ members
        speech = np.minimum(seconds[one], seconds[other]).clip(0.2, MOST_CREDITED)
        spread = np.average(1 - np.linalg.norm(means, axis=1), weights=seconds)
        signs = [
            np.log(distance),
            np.log(shared + 0.03),
            np.log(speech),
            np.abs(difference @ effort) / np.sqrt(distance),
            np.full(len(one), np.log(spread + 0.02)),
        ]
        return np.stack(signs, axis=1)

    def _shares(self, groups: np.ndarray) -> np.ndarray:
        """Window by group: its share of that group's weight."""
        weights = np.eye(groups.max() + 1, dtype=np.float32)[groups] * self.weights[:, None]
        return weights / weights.sum(axis=0)
