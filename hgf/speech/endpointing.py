"""Where a stream of sound can be cut, as soon as that is known."""

from collections.abc import Iterable, Iterator

import numpy as np

from hgf.data.schema import Seconds
from hgf.media.mixing import RATE, Piece
from hgf.speech.activity import speech_spans

STEP: Seconds = 0.2
LOOKED_AT: Seconds = 1.6
ENDING_PAUSE: Seconds = 0.6
LEAD_IN: Seconds = 0.6
LONGEST: Seconds = 20.0  # Speech with no pause is cut here, at a quiet moment.
MOMENT = RATE // 20


def stretches(chunks: Iterable[np.ndarray]) -> Iterator[Piece]:
    """Each stretch of speech, once a pause has followed it. Samples are time by channel.

    The cuts depend on the sound alone, never on the size or the pace of its chunks.
    """
    step, dropped, seen, spoken = round(STEP * RATE), 0, 0, False
    held = None
    for chunk in chunks:
        held = chunk if held is None else np.concatenate([held, chunk])
        while seen + step <= len(held):
            seen += step
            recent = held[max(0, seen - round(LOOKED_AT * RATE)) : seen].mean(axis=1)
            spans = speech_spans(recent)
            speaking = bool(spans) and len(recent) / RATE - spans[-1][1] < ENDING_PAUSE
            spoken, cut = spoken or speaking, 0
            if spoken and (not speaking or seen >= LONGEST * RATE):
                cut = _quietest(held[:seen]) if speaking else seen
                yield Piece(dropped / RATE, held[:cut])
                spoken = speaking
            elif not spoken:
                cut = max(0, seen - round(LEAD_IN * RATE))
            held, dropped, seen = held[cut:], dropped + cut, seen - cut
    if spoken and held is not None:
        yield Piece(dropped / RATE, held)


def powers(samples: np.ndarray) -> np.ndarray:
    """Moment by channel."""
    whole = samples[: len(samples) // MOMENT * MOMENT]
    return np.square(whole).reshape(-1, MOMENT, samples.shape[1]).sum(axis=1)


def _quietest(samples: np.ndarray) -> int:
    """In the last quarter."""
    each = powers(samples).sum(axis=1)
    first = len(each) * 3 // 4
    return (first + int(each[first:].argmin())) * MOMENT
