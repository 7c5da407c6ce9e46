"""Face crops, keyed by utterance, in one packed file."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hgf.data.store import read_arrays, write_arrays


@dataclass
class FaceCrops:
    by_key: dict[str, np.ndarray] = field(default_factory=dict)  # (faces, side, side) uint8
    flags: dict[str, list[str]] = field(default_factory=dict)

    def only(self, keys: Collection[str]) -> "FaceCrops":
        """Those of the utterances with these keys."""
        by_key = {key: faces for key, faces in self.by_key.items() if key in keys}
        return FaceCrops(by_key, {key: flags for key, flags in self.flags.items() if key in keys})

    def write(self, path: Path) -> None:
        pixels = np.concatenate([*self.by_key.values()] or [np.zeros((0, 0, 0), np.uint8)])
        counts = {key: len(faces) for key, faces in self.by_key.items()}
        write_arrays(path, "face crops", {"pixels": pixels}, counts=counts, flags=self.flags)

    @classmethod
    def read(cls, path: Path) -> "FaceCrops":
        arrays, facts = read_arrays(path, "face crops")
        parts = np.split(arrays["pixels"], np.cumsum([*facts["counts"].values()], dtype=int))
        return cls(dict(zip(facts["counts"], parts, strict=False)), facts["flags"])
