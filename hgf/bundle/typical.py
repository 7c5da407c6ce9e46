"""How far a feature vector lies from the training data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hgf.data.weights import read_weights, write_weights
from hgf.graphs.graphset import GraphSet, present_features
from hgf.nn.standardiser import Standardiser

COMPONENTS = 32
USUAL_SHARE = 0.99
ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Typical:
    """Mahalanobis distance under probabilistic PCA: main directions, one spread for the rest.

    The threshold comes from dev too, since training rows lie close to their own components.
    """

    mean: Tensor
    scale: Tensor
    directions: Tensor  # (width, components)
    variances: Tensor  # Along each direction, then across all others
    threshold: Tensor

    @classmethod
    def fit(cls, train: Tensor, dev: Tensor) -> "Typical":
        standardise = Standardiser(train.shape[1])
        standardise.fit(train)
        rows = ((train - standardise.mean) * standardise.scale).double()
        spreads, directions = torch.linalg.eigh(rows.T @ rows / len(rows))
        rest = len(spreads) - min(COMPONENTS, len(spreads) // 2, len(rows) // 4)
        variances = torch.cat([spreads[rest:], spreads[:rest].mean()[None]]).clamp(min=1e-6)
        main = directions[:, rest:].float()
        fit = cls(standardise.mean, standardise.scale, main, variances.float(), torch.tensor(0.0))
        edges = [fit.distances(x).quantile(USUAL_SHARE) for x in (train, dev) if len(x)]
        return replace(fit, threshold=torch.stack(edges).max())

    def distances(self, features: Tensor) -> Tensor:
        rows = (features - self.mean) * self.scale
        along = (rows @ self.directions).square()
        across = rows.square().sum(dim=1) - along.sum(dim=1)
        return (along / self.variances[:-1]).sum(dim=1) + across / self.variances[-1]

    def unusual_keys(self, by_key: Mapping[str, np.ndarray]) -> set[str]:
        """The keys of the vectors that lie beyond the threshold."""
        keys = list(by_key)
        found: set[str] = set()
        for start in range(0, len(keys), ROWS_AT_ONCE):
            part = keys[start : start + ROWS_AT_ONCE]
            distances = self.distances(torch.from_numpy(np.stack([by_key[key] for key in part])))
            found.update(compress(part, (distances > self.threshold).tolist()))
        return found


def fit_typical(train: GraphSet, dev: GraphSet) -> dict[str, Typical]:
    return {
        m: Typical.fit(present_features(train.dialogues, m), present_features(dev.dialogues, m))
        for m in train.dims
    }


def write_typical(path: Path, fits: Mapping[str, Typical]) -> None:
    tensors: dict[str, Tensor] = {}
    for modality, fit in fits.items():
        tensors |= {f"{modality}/{name}": value for name, value in vars(fit).items()}
    write_weights(path, "typical features", tensors)


def read_typical(path: Path) -> dict[str, Typical]:
    parts: dict[str, dict[str, Tensor]] = {}
    for key, tensor in read_weights(path, "typical features")[0].items():
        modality, name = key.split("/")
        parts.setdefault(modality, {})[name] = tensor
    return {modality: Typical(**tensors) for modality, tensors in parts.items()}
