"""An utterance's sound and picture, for a user's extractor."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hgf.data.schema import Utterance
from hgf.media import frames, sound


def read_sound(utterance: Utterance) -> np.ndarray:
    """Mono samples between -1 and 1, at 16 kHz."""
    if not utterance.audio:
        return np.zeros(0, np.float32)
    [samples] = sound.read_sounds(Path(), [utterance.audio])
    return samples


def read_frames(utterance: Utterance, fps: float) -> Iterator[np.ndarray]:
    """Upright frames, each `(height, width, 3)` bytes of red, green and blue."""
    for _, image in frames.read_frames(Path(), [utterance.video], fps) if utterance.video else ():
        yield np.ascontiguousarray(image[..., ::-1])
