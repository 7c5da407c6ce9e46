"""A text extractor: counts of hashed words, weighted by how rare each is in training."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from hgf import Extractor, Utterance


class Words(Extractor):
    class Settings(Extractor.Settings):  # Set as text.NAME
        width: int = 512

    def fit(self, utterances: Sequence[Utterance]) -> None:
        """It gets the train and dev splits, with their labels, and never the test split."""
        texts = [utterance.text for utterance in utterances if utterance.split == "train"]
        self.rarity = np.log(len(texts) / (1 + sum(self.count(text) > 0 for text in texts)))

    def describe(self, utterance: Utterance) -> np.ndarray:
        """A row of numbers, as long for every utterance."""
        return self.count(utterance.text) * self.rarity

    def count(self, text: str) -> np.ndarray:
        words = [zlib.crc32(word.encode()) for word in re.findall(r"\w+|[!?]", text.lower())]
        return np.bincount(np.array(words, int) % self.settings.width, None, self.settings.width)

    def save(self, folder: Path) -> None:
        """What it learnt goes to the next stage, and into the bundle."""
        np.save(folder / "rarity.npy", self.rarity)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        extractor = cls(settings)
        extractor.rarity = np.load(folder / "rarity.npy")
        return extractor
