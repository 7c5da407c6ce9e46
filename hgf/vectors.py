"""One modality's features, keyed by utterance."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hgf.data.store import read_arrays, write_arrays


@dataclass
class Vectors:
    """What an extractor gives: a vector for each utterance that it could read.

    An utterance with no vector is masked in this modality, and its flags should say why.

        vectors = Vectors(width=2)
        vectors.by_key[utterance.key] = np.array([0.5, 1.0], np.float32)
        vectors.flags[silent.key] = ["audio_silent"]

    Args:
        width: The length of every vector.
        by_key: The vectors, by `Utterance.key`.
        flags: Short names for what was wrong with an utterance, by its key.
        previews: Pictures of what the extractor saw, by key. They are never stored.
    """

    width: int
    by_key: dict[str, np.ndarray] = field(default_factory=dict)
    flags: dict[str, list[str]] = field(default_factory=dict)
    previews: dict[str, np.ndarray] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        """Store the vectors and flags at `path`, as safetensors."""
        matrix = np.array(list(self.by_key.values()), np.float32)
        matrix = matrix.reshape(len(self.by_key), self.width)
        write_arrays(path, "features", {"values": matrix}, keys=list(self.by_key), flags=self.flags)

    @classmethod
    def read(cls, path: Path) -> "Vectors":
        """Open the vectors that `write` stored at `path`."""
        arrays, facts = read_arrays(path, "features")
        matrix = arrays["values"]
        return cls(matrix.shape[1], dict(zip(facts["keys"], matrix, strict=True)), facts["flags"])
