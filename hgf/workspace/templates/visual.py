"""A visual extractor: a thumbnail of the picture, averaged over the utterance."""

import cv2
import numpy as np

from hgf import Extractor, Utterance, read_frames


class Example(Extractor):
    class Settings(Extractor.Settings):  # Set as visual.NAME
        fps: float = 2
        side: int = 8

    def describe(self, utterance: Utterance) -> np.ndarray | None:
        """A row of numbers, as long for every utterance. None masks this one's picture."""
        size = self.settings.side, self.settings.side
        thumbnails = [
            cv2.resize(frame, size, interpolation=cv2.INTER_AREA)  # Each is (height, width, RGB).
            for frame in read_frames(utterance, self.settings.fps)
        ]
        return np.mean(thumbnails, axis=0).ravel() / 255 if thumbnails else None
