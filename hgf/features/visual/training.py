"""Train the face network on FER+, choosing the epoch on PublicTest."""

import hashlib
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hgf.compute.cache import entry_path
from hgf.compute.device import (
    autocast,
    computing,
    describe_hardware,
    pick_device,
    resolve_precision,
)
from hgf.compute.progress import note
from hgf.data.store import digest, file_digest
from hgf.errors import UserError
from hgf.features.visual.densenet import FaceNetwork, load_network, save_network
from hgf.features.visual.ferplus import RatedFaces, score
from hgf.features.visual.muon import Muon
from hgf.loop.epochs import Learner, fit, seed_step
from hgf.loop.state import Scores, TrainingState
from hgf.staleness.sources import code_digest

WARM_UP = 0.04
MAX_TURN = math.radians(12)
MAX_ZOOM = 0.14
MAX_SHIFT = 0.07


@dataclass(frozen=True)
class Recipe:
    sizes: tuple[int, ...]  # The side of the input in each epoch. Small ones are cheap.
    lr: float
    seed: int
    weight_decay: float = 0.1
    batch_size: int = 64


def augment(faces: Tensor) -> Tensor:
    """Flip, turn, zoom and shift each face at random."""
    turn, zoom, across, down, side = torch.rand(5, len(faces)) * 2 - 1
    scale = (zoom * MAX_ZOOM).exp()
    flip = torch.where(side < 0, -1.0, 1.0)
    cos = scale * (turn * MAX_TURN).cos()
    sin = scale * (turn * MAX_TURN).sin()
    rows = [cos * flip, -sin, across * 2 * MAX_SHIFT, sin * flip, cos, down * 2 * MAX_SHIFT]
    images = faces[:, None].float()
    transforms = torch.stack(rows, dim=1).view(-1, 2, 3).to(faces.device)
    grid = functional.affine_grid(transforms, list(images.shape), align_corners=False)
    return functional.grid_sample(images, grid, "bicubic", "border", align_corners=False)[:, 0]


class FaceLearner(Learner):
    name = "Training the face network"
    rates = "--lr"
    module: FaceNetwork

    def __init__(
        self, network: FaceNetwork, train: RatedFaces, dev: RatedFaces, recipe: Recipe
    ) -> None:
        self.device = pick_device()
        self.dev = dev
        self.recipe = recipe
        self.module = network.to(self.device)
        self.precision = resolve_precision("auto", self.device)
        self.images, self.shares = (
            torch.tensor(x, device=self.device) for x in train.with_shares()
        )
        kernels = [weight for weight in network.parameters() if weight.dim() == 4]
        others = {"params": [w for w in network.parameters() if w.dim() != 4], "peak_lr": recipe.lr}
        self.optimisers = [
            Muon(kernels, recipe.lr, recipe.weight_decay),
            torch.optim.AdamW([others], weight_decay=0, fused=True),
        ]

    def batches(self, epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        self.module.size = self.recipe.sizes[epoch]
        order = random.permutation(len(self.images))
        return np.array_split(order, math.ceil(len(order) / self.recipe.batch_size))

    def step(self, rows: np.ndarray) -> Tensor:
        faces = augment(self.images[rows])
        with autocast(self.precision, self.device):
            loss = functional.cross_entropy(self.module.train()(faces), self.shares[rows])
        self.module.zero_grad()
        loss.backward()
        for optimiser in self.optimisers:
            optimiser.step()
        return loss

    def score(self) -> Scores:
        found = score(self.module, self.dev)
        return {"dev_accuracy": found["accuracy"], "dev_loss": found["loss"]}

    def after_epoch(self, state: TrainingState) -> None:
        epoch, accuracy = len(state.history), state.history[-1]["dev_accuracy"]
        note(f"Epoch {epoch}, {self.module.size} pixels: PublicTest accuracy {accuracy:.4f}")


@computing()
def train_face_network(
    train: RatedFaces, dev: RatedFaces, recipe: Recipe, out: Path, start_from: Path | None = None
) -> None:
    """Write the best epoch's weights to `out`. The same call resumes after a stop."""
    if out.exists():
        raise UserError(f"{out} exists. Name another file.")
    seed_step(recipe.seed, 0)
    network = load_network(start_from) if start_from else FaceNetwork(recipe.sizes[0])
    learner = FaceLearner(network, train, dev, recipe)
    data = hashlib.sha256(train.images.tobytes() + train.votes.tobytes()).hexdigest()
    origin: dict[str, Any] = {
        "recipe": asdict(recipe),
        "started_from": file_digest(start_from) if start_from else None,
        "precision": learner.precision,
        "hardware": describe_hardware(learner.device),
    }
    checkpoint = entry_path("face-network", digest(origin, data, code_digest(__name__)))
    state = fit(learner, checkpoint, len(recipe.sizes), recipe.seed, warm_up=WARM_UP)
    origin |= {"epoch": state.best_epoch, "history": state.history}
    save_network(out, network.state_dict(), recipe.sizes[state.best_epoch - 1], **origin)
