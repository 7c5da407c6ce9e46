"""`python -m benchmarks.fit_speakers DATA` fits hgf/speech/counter.safetensors.

It reads DATA/readers (LibriSpeech, CC BY 4.0) and DATA/cremad (CREMA-D, ODbL), and nothing that
is for non-commercial use only. Every draw is seeded.
"""

import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import composed
from hgf.speech.speakers import COUNTER, MOST_FOUND, SPARE_GROUPS, SpeakerCounter, merging
from hgf.speech.voice_groups import SIGNS, Grouping, measures_of
from hgf.speech.voices import VoiceEncoder, Windows
from hgf.transcripts.rttm import Speech

ACTED_SHARE = 0.3  # Of the variation within a voice, how much is taken from the actors
SHRINKAGE = 3.0
CONVERSATIONS = 400  # In each round
ROUNDS = 2


def fit(
    takes: Sequence[composed.Take], actors: Sequence[Sequence[Windows]], seed: int = 0
) -> SpeakerCounter:
    """Each round merges as the last has learnt to, and learns from the pairs that it meets.

    The first round merges by distance alone.
    """
    random = np.random.default_rng(seed)
    moods = composed.moods(actors)
    whitening = whitening_of([take.turns for take in takes], actors)
    effort = np.linalg.svd([mood.vector for mood in moods], full_matrices=False)[2][0]
    counter = SpeakerCounter(whitening, effort, np.eye(len(SIGNS) + 1)[SIGNS.index("distance")])
    examples = []
    for _ in range(ROUNDS):
        for _ in range(CONVERSATIONS):
            examples += pairs_met(*composed.conversation(takes, moods, random), counter)
        counter = SpeakerCounter(whitening, effort, regression(examples))
    return counter


def whitening_of(
    readers: Sequence[Sequence[Windows]], actors: Sequence[Sequence[Windows]]
) -> np.ndarray:
    """Within-class covariance normalisation (Hatch et al., 2006), shrunk towards doing nothing."""

    def covariance(voices: Sequence[Sequence[Windows]]) -> np.ndarray:
        each = [measures_of(Windows.joined(parts)) for parts in voices]
        return np.cov(np.concatenate([own - own.mean(axis=0) for own in each]).T)

    within = (1 - ACTED_SHARE) * covariance(readers) + ACTED_SHARE * covariance(actors)
    variances, directions = np.linalg.eigh(within)
    scales = (1 + variances / (SHRINKAGE * variances.mean())) ** -0.5
    return (directions * scales @ directions.T).astype(np.float32)


def pairs_met(
    truth: Sequence[Speech], windows: Windows, counter: SpeakerCounter
) -> list[tuple[np.ndarray, bool]]:
    """The signs of the pair that each stage merges, and whether that pair was two people."""
    if len(windows) < 2:
        return []
    names = np.unique([part.speaker for part in truth], return_inverse=True)[1]
    turn = np.searchsorted([part.start for part in truth], (windows.start + windows.end) / 2) - 1
    spoken = np.eye(names.max() + 1)[names[turn]] * windows.seconds[:, None]
    examples = []
    for stage in merging(Grouping(windows, counter.whitening), counter, MOST_FOUND + SPARE_GROUPS):
        if stage.count > 1 and stage.chance > 0:
            one, other = (spoken[stage.groups == group].sum(axis=0) for group in stage.pair)
            examples.append((stage.signs, one.argmax() != other.argmax()))
    return examples


def regression(examples: Sequence[tuple[np.ndarray, bool]]) -> np.ndarray:
    """The weights of the signs, and then the intercept."""
    signs, differ = map(np.array, zip(*examples, strict=True))
    mean = signs.mean(axis=0)
    scale = signs.std(axis=0)
    model = LogisticRegression(C=0.3).fit((signs - mean) / scale, differ)
    weights = model.coef_[0] / scale
    return np.append(weights, model.intercept_[0] - weights @ mean)


def main(data: Path) -> None:
    encoder = VoiceEncoder()
    actors = []
    for _, paths in groupby(sorted(data.glob("cremad/clips/*")), lambda path: path.name[:4]):
        actors.append([encoder.windows(composed.sound_of(path)) for path in paths])
    counter = fit(list(composed.takes(data, encoder)), actors)
    counter.save(COUNTER)
    for sign, weight in zip([*SIGNS, "intercept"], counter.weights, strict=True):
        print(f"{sign:20}{weight:6.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
