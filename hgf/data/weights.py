"""Tensors on disk, without pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hgf.data.store import read_arrays, write_arrays

Weights = dict[str, torch.Tensor]


def write_weights(path: Path, kind: str, weights: Mapping[str, torch.Tensor], **facts: Any) -> None:
    """As `write_arrays`, for tensors on any device."""
    write_arrays(path, kind, as_arrays(weights), **facts)


def read_weights(path: Path, kind: str) -> tuple[Weights, dict[str, Any]]:
    """As `read_arrays`, giving tensors on the CPU."""
    arrays, facts = read_arrays(path, kind)
    return as_weights(arrays), facts


def as_arrays(weights: Mapping[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().numpy() for name, tensor in weights.items()}


def as_weights(arrays: Mapping[str, np.ndarray]) -> Weights:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
