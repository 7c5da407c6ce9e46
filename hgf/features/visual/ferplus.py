"""FER+: the 48x48 grey faces of FER2013, each relabelled by ten raters (Barsoum et al., 2016)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from hgf.errors import UserError
from hgf.features.visual.densenet import EXPRESSIONS, FaceNetwork

SIDE = 48
USAGES = {"train": "Training", "dev": "PublicTest", "test": "PrivateTest"}
BALLOT = [*EXPRESSIONS, "unknown", "NF"]


@dataclass(frozen=True)
class RatedFaces:
    images: np.ndarray  # (count, 48, 48) uint8
    votes: np.ndarray  # (count, 10), in the order of BALLOT

    def with_majority(self) -> tuple[np.ndarray, np.ndarray]:
        """Images where one emotion has over half of the votes, lone votes aside, and its index."""
        votes = np.where(self.votes == 1, 0, self.votes)
        emotions = votes[:, : len(EXPRESSIONS)]
        kept = 2 * emotions.max(axis=1) > votes.sum(axis=1)
        return self.images[kept], emotions[kept].argmax(axis=1)

    def with_shares(self) -> tuple[np.ndarray, np.ndarray]:
        """Images where most raters saw some emotion, and each emotion's share of those votes."""
        emotions = self.votes[:, : len(EXPRESSIONS)]
        kept = 2 * emotions.sum(axis=1) > self.votes.sum(axis=1)
        shares = emotions[kept] / emotions[kept].sum(axis=1, keepdims=True)
        return self.images[kept], shares.astype(np.float32)


def read_ferplus(folder: Path, *splits: str) -> list[RatedFaces]:
    """Read `fer2013.csv` (or its .gz) and `fer2013new.csv`, which join row by row."""
    pixels = _read_columns(folder, "fer2013.csv", ["pixels"])["pixels"]
    votes = _read_columns(folder, "fer2013new.csv", ["Usage", *BALLOT])
    if len(pixels) != len(votes):
        raise UserError(
            f"{folder}: fer2013.csv has {len(pixels):,} rows and fer2013new.csv {len(votes):,}. "
            "They join row by row, so get both again, whole."
        )
    found = []
    for split in splits:
        rows = votes["Usage"] == USAGES[split]
        images = [np.array(text.split(), dtype=np.uint8) for text in pixels[rows]]
        if {len(image) for image in images} != {SIDE * SIDE}:
            raise UserError(f"{folder}: expected {USAGES[split]} images of {SIDE}x{SIDE} pixels.")
        stacked = np.stack(images).reshape(-1, SIDE, SIDE)
        found.append(RatedFaces(stacked, votes.loc[rows, BALLOT].to_numpy()))
    return found


def _read_columns(folder: Path, name: str, columns: list[str]) -> pd.DataFrame:
    path = next((path for path in (folder / name, folder / f"{name}.gz") if path.exists()), None)
    if path is None:
        raise UserError(f"{folder} has no {name}. FER+ needs fer2013.csv and fer2013new.csv.")
    try:
        return pd.read_csv(path, usecols=columns)
    except (ValueError, EOFError) as error:
        raise UserError(f"{path} is not the FER+ file of that name: {error}") from error


@torch.no_grad()
def score(network: FaceNetwork, faces: RatedFaces) -> dict[str, float]:
    images, labels = faces.with_majority()
    logits = network.classifier(network.embed_all(images)).cpu()
    return {
        "accuracy": float((logits.argmax(dim=1).numpy() == labels).mean()),
        "loss": torch.nn.functional.cross_entropy(logits, torch.tensor(labels)).item(),
        "images": len(labels),
    }
