"""An audio extractor: how loud each band of pitch is, and how much that varies."""

import numpy as np

from hgf import Extractor, Utterance, read_sound

FRAME = 512  # Samples, of 16,000 a second


class Bands(Extractor):
    class Settings(Extractor.Settings):  # Set as audio.NAME
        bands: int = 32

    def describe(self, utterance: Utterance) -> np.ndarray | None:
        """A row of numbers, as long for every utterance. None masks this one's sound."""
        samples = read_sound(utterance)
        if len(samples) < FRAME:
            return None
        frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME) * np.hanning(FRAME)
        bands = np.array_split(np.abs(np.fft.rfft(frames)), self.settings.bands, axis=1)
        levels = np.log([band.mean(axis=1) + 1e-6 for band in bands])
        return np.concatenate([levels.mean(axis=1), levels.std(axis=1)])
