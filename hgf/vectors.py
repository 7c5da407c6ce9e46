"""One modality's features, keyed by utterance."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hgf.data.store import read_arrays, write_arrays


@dataclass
class Vectors:
    """An utterance with no vector is masked in this modality, and its flags say why."""

    width: int
    by_key: dict[str, np.ndarray] = field(default_factory=dict)
    flags: dict[str, list[str]] = field(default_factory=dict)
    previews: dict[str, np.ndarray] = field(default_factory=dict)  # What was seen; never stored

    def write(self, path: Path) -> None:
        matrix = np.array(list(self.by_key.values()), np.float32)
        matrix = matrix.reshape(len(self.by_key), self.width)
        write_arrays(path, "features", {"values": matrix}, keys=list(self.by_key), flags=self.flags)

    @classmethod
    def read(cls, path: Path) -> "Vectors":
        arrays, facts = read_arrays(path, "features")
        matrix = arrays["values"]
        return cls(matrix.shape[1], dict(zip(facts["keys"], matrix, strict=True)), facts["flags"])
