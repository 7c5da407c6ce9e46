"""Fit and score the telling apart of voices.

    python -m benchmarks.speakers fit DATA     # writes hgf/speech/manner.safetensors
    python -m benchmarks.speakers score DATA

DATA holds ravdess/Actor_NN/, cremad/clips/ and ami/, with its speakers.rttm. RAVDESS actors 1 to 12
are for fitting and tuning, and 13 to 24 for scoring.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from hgf.data.schema import Clip
from hgf.data.store import write_arrays
from hgf.media.sound import RATE, read_sounds
from hgf.speech.speakers import who_spoke
from hgf.speech.voices import MANNER, WIDTH, VoiceEncoder, Windows
from hgf.transcripts.rttm import Speech, read_rttm

FITTED, SCORED = range(1, 13), range(13, 25)
DIRECTIONS = 4
CONVERSATIONS, TURNS_EACH = 40, 6
EMOTIONS = {"calm": "0[12]", "all eight emotions": "0?"}
TICK = 0.01


def sound_of(path: Path) -> np.ndarray:
    [samples] = read_sounds(path.parent, [Clip(path.name)])
    return samples


def clips_of(data: Path, actor: int, emotions: str = "0?") -> list[Path]:
    return sorted(data.glob(f"ravdess/Actor_{actor:02}/03-01-{emotions}-*"))


def confusion(truth: Sequence[Speech], found: Sequence[Speech]) -> float:
    """Of the speech that is given a speaker, the share that goes to someone who is not speaking.

    Found speakers are matched one to one with true ones. There is no collar.
    """
    ticks = np.arange(0, max(part.end for part in truth), TICK)

    def speaking(speech: Sequence[Speech]) -> np.ndarray:
        names = sorted({part.speaker for part in speech})
        rows = np.zeros((len(names), len(ticks)))
        for part in speech:
            rows[names.index(part.speaker), (ticks >= part.start) & (ticks < part.end)] = 1
        return rows

    real, given = speaking(truth), speaking(found)
    shared = real @ given.T
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return float(1 - right / (real.any(axis=0) & given.any(axis=0)).sum())


def fit(data: Path) -> None:
    """The main directions in which one actor's windows differ from that actor's mean."""
    encoder = VoiceEncoder(manner=np.zeros((1, WIDTH), np.float32))
    voices = {str(actor): clips_of(data, actor) for actor in FITTED}
    for path in sorted(data.glob("cremad/clips/*")):
        voices.setdefault(path.name[:4], []).append(path)
    moves = []
    for paths in voices.values():
        found = Windows.joined([encoder.windows(sound_of(path)) for path in paths])
        moves.append(found.vectors - found.vectors.mean(axis=0))
    directions = np.linalg.svd(np.concatenate(moves), full_matrices=False)[2][:DIRECTIONS]
    write_arrays(MANNER, "manner", {"directions": directions})


def score(data: Path, actors: Sequence[int] = SCORED) -> None:
    encoder = VoiceEncoder()
    for path in sorted(data.glob("ami/*.flac")):
        truth, found = (
            read_rttm(data / "ami/speakers.rttm", path.stem),
            encoder.windows(sound_of(path)),
        )
        count = len({part.speaker for part in truth})
        errors = [confusion(truth, who_spoke(found, given)) for given in (None, count)]
        print(f"{path.stem}, {count} speakers: {errors[0]:.1%}; given the count, {errors[1]:.1%}")

    @cache
    def heard(path: Path) -> tuple[Windows, float]:
        samples = sound_of(path)
        return encoder.windows(samples), len(samples) / RATE

    def spliced(turns: Sequence[Path]) -> tuple[list[Speech], Windows]:
        truth, parts, at = [], [], 0.0
        for path in turns:
            found, length = heard(path)
            truth.append(Speech(path.parent.name, at, at + length))
            parts.append(replace(found, start=found.start + at, end=found.end + at))
            at += length
        return truth, Windows.joined(parts)

    random = np.random.default_rng(0)
    for name, emotions in EMOTIONS.items():
        for count in range(1, 5):
            results = []
            for _ in range(CONVERSATIONS):
                cast = [clips_of(data, a, emotions) for a in random.choice(actors, count, False)]
                turns = [c[n] for c in cast for n in random.choice(len(c), TURNS_EACH, False)]
                truth, found = spliced([turns[n] for n in random.permutation(len(turns))])
                results.append([confusion(truth, who_spoke(found, n)) for n in (None, count)])
            alone, given = np.array(results).T
            print(
                f"RAVDESS, {name}, {count}: {alone.mean():.1%}, at most 10% in "
                f"{(alone <= 0.1).sum()} of {len(alone)}; given the count, {given.mean():.1%}"
            )
    whole = [who_spoke(spliced(clips_of(data, actor))[1]) for actor in actors]
    print(
        "Speakers found in all of each actor's clips:", [len({p.speaker for p in s}) for s in whole]
    )


if __name__ == "__main__":
    {"fit": fit, "score": score}[sys.argv[1]](Path(sys.argv[2]))
