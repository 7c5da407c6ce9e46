"""An utterance's sound and picture, for a user's extractor."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hgf.data.schema import Utterance
from hgf.media import frames, sound


def read_sound(utterance: Utterance) -> np.ndarray:
    """An utterance's sound, as mono samples between -1 and 1, at 16 kHz.

    Args:
        utterance: One that an audio extractor was given. With no sound, it gives no samples.
    """
    if not utterance.audio:
        return np.zeros(0, np.float32)
    [samples] = sound.read_sounds(Path(), [utterance.audio])
    return samples


def read_frames(utterance: Utterance, fps: float) -> Iterator[np.ndarray]:
    """An utterance's upright frames, each `(height, width, 3)` bytes of red, green and blue.

    Args:
        utterance: One that a visual extractor was given. With no picture, it gives no frames.
        fps: How many frames to take from each second.
    """
    if utterance.video:
        for _, image in frames.read_frames(Path(), [utterance.video], fps):
            yield np.ascontiguousarray(image[..., ::-1])
