"""Who spoke when, from the voice in each window of speech."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from hgf.speech.voices import Windows, unit
from hgf.transcripts.rttm import Speech

MOST_FOUND = 10  # Speakers, where no number is given
MOST_COMPARED = 2000  # Windows that are compared in pairs, so that memory is bounded
ROUNDS = 6
# The cosine distance by which two voices must differ. Tuned on RAVDESS actors 1 to 12.
FLOOR = 0.045
PER_SPREAD = 0.19  # More where each voice varies much,
SECONDS_OF_DOUBT = 0.34  # where either has said little,
PER_EFFORT = 0.57  # and where one may be the other, raised.
# Seconds of speech in all. In a long recording, even one voice's quirks add up to minutes.
MOST_CREDITED = 60


def speaker_name(number: int) -> str:
    return f"Speaker {number + 1}"


def who_spoke(windows: Windows, count: int | None = None) -> list[Speech]:
    """Speakers are numbered as they first speak. With no `count`, the most that clearly differ."""
    if not len(windows.start):
        return []
    numbers: dict[int, int] = {}
    speech: list[Speech] = []
    for start, end, label in zip(windows.start, windows.end, _labels(windows, count), strict=True):
        name = speaker_name(numbers.setdefault(label, len(numbers)))
        if speech and speech[-1].speaker == name and speech[-1].end >= start:
            start = speech.pop().start
        speech.append(Speech(name, float(start), float(end)))
    return speech


def _labels(windows: Windows, count: int | None) -> np.ndarray:
    total = len(windows.start)
    best = np.zeros(total, int)
    if total < 2:
        return best
    some = windows.vectors[np.linspace(0, total - 1, min(total, MOST_COMPARED)).astype(int)]
    tree, smoothed = linkage(some, "ward"), _smoothed(windows)
    for number in [count] if count else range(2, MOST_FOUND + 1):
        groups = fcluster(tree, number, "maxclust")
        centres = unit(np.array([some[groups == group].sum(axis=0) for group in np.unique(groups)]))
        for _ in range(ROUNDS):
            labels = np.unique((smoothed @ centres.T).argmax(axis=1), return_inverse=True)[1]
            centres = _centres(windows, labels)
        if count or (len(centres) > 1 and _all_differ(windows, labels, centres)):
            best = labels
    return best


def _smoothed(windows: Windows) -> np.ndarray:
    """Each vector plus its two neighbours', where no pause lies between."""
    joined, total = (windows.start[1:] <= windows.end[:-1])[:, None], windows.vectors.copy()
    total[1:] += joined * windows.vectors[:-1]
    total[:-1] += joined * windows.vectors[1:]
    return total


def _centres(windows: Windows, labels: np.ndarray) -> np.ndarray:
    return unit(_seconds(windows, labels).T @ windows.vectors)


def _seconds(windows: Windows, labels: np.ndarray) -> np.ndarray:
    """Window by speaker: how long that speaker speaks in it."""
    lengths = (windows.end - windows.start)[:, None]
    return (np.eye(labels.max() + 1)[labels] * lengths).astype(np.float32)


def _all_differ(windows: Windows, labels: np.ndarray, centres: np.ndarray) -> bool:
    seconds = _seconds(windows, labels)
    spoken = seconds.sum(axis=0)
    spread = 1 - (seconds * (windows.vectors @ centres.T)).sum() / spoken.sum()
    effort = windows.effort @ seconds / spoken
    credited = spoken * min(1, MOST_CREDITED / spoken.sum())
    one, other = np.triu_indices(len(centres), 1)
    needed = (
        FLOOR
        + PER_SPREAD * spread
        + SECONDS_OF_DOUBT * (1 / credited[one] + 1 / credited[other])
        + PER_EFFORT * (effort[one] - effort[other]) ** 2
    )
    return bool((1 - (centres @ centres.T)[one, other] > needed).all())
