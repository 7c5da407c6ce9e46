"""How raised or subdued a voice is, against its speaker's usual (Bone et al., 2014)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from hgf.data.schema import Seconds
from hgf.speech.prosody import FRAME_RATE, prosody

# What counts as one step up: semitones of pitch, then decibels of loudness and of brightness
STEPS = np.array([3.0, 5.0, 5.0])
LEAST_VOICE: Seconds = 0.1  # A turn with less voiced sound than this is not measured.
ENOUGH_TURNS = 3
ENOUGH_VOICE: Seconds = 2.0  # Of voiced sound, which is about half of speech


@dataclass(frozen=True)
class Delivery:
    """How one turn was spoken."""

    measures: np.ndarray  # The median pitch, loudness and brightness of its voiced frames
    voiced: Seconds


def delivery_of(samples: np.ndarray) -> Delivery | None:
    """The delivery of the turn that fills `samples`. None if no voice sounds in them."""
    frames = prosody(samples)
    voiced = frames[~np.isnan(frames[:, 0])]
    if len(voiced) < LEAST_VOICE * FRAME_RATE:
        return None
    return Delivery(np.median(voiced, axis=0), len(voiced) / FRAME_RATE)


def arousals(
    speakers: Sequence[Hashable], deliveries: Sequence[Delivery | None]
) -> list[float | None]:
    """For each turn, the mean number of steps by which it lies above its speaker's usual.

    The usual is the median of that speaker's turns. They have none until they have said enough.
    """
    turns: dict[Hashable, list[Delivery]] = {}
    for speaker, delivery in zip(speakers, deliveries, strict=True):
        if delivery:
            turns.setdefault(speaker, []).append(delivery)
    usual = {}
    for speaker, own in turns.items():
        if len(own) >= ENOUGH_TURNS and sum(turn.voiced for turn in own) >= ENOUGH_VOICE:
            usual[speaker] = np.median([turn.measures for turn in own], axis=0)

    found: list[float | None] = []
    for speaker, delivery in zip(speakers, deliveries, strict=True):
        if delivery and speaker in usual:
            steps = (delivery.measures - usual[speaker]) / STEPS
            found.append(round(float(steps.mean()), 2) + 0.0)  # The sum turns -0.0 into 0.0.
        else:
            found.append(None)
    return found
