"""An unfinished training run, and its checkpoint."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch

from hgf.compute.cache import read_entry, write_entry
from hgf.compute.progress import note
from hgf.data.weights import Weights, as_arrays, as_weights

Scores = dict[str, float]  # The score that chooses the epoch, then `dev_loss`, which breaks ties
COUNTERS = (
    "step",
    "epoch_steps",
    "epoch_loss",
    "seconds",
    "history",
    "start",
    "best_epoch",
    "best",
)


@dataclass
class TrainingState:
    """Where a run is, its dev scores after each epoch, and its best weights so far.

    Args:
        path: The checkpoint's file.
        module: All that training changes.
        optimisers: The optimisers whose moments are saved with it.
    """

    path: Path
    module: torch.nn.Module
    optimisers: Sequence[torch.optim.Optimizer]
    step: int = 0
    epoch_steps: int = 0
    epoch_loss: float = 0.0
    seconds: float = 0.0  # Wall-clock time spent in epochs, over every run that led here
    history: list[dict[str, float]] = field(default_factory=list)
    start: Scores = field(default_factory=dict)  # Before any step, where that is a candidate
    best_epoch: int = 0
    best: Scores = field(default_factory=dict)
    best_weights: Weights = field(default_factory=dict)

    def end_epoch(self, scores: Scores) -> None:
        """Record the epoch that has just ended, with its dev `scores`."""
        epoch = len(self.history) + 1
        self.history.append({"epoch": epoch, "loss": self.epoch_loss / self.epoch_steps, **scores})
        self.epoch_steps = 0
        self.epoch_loss = 0.0
        self.keep_if_best(scores)

    def keep_if_best(self, scores: Scores) -> None:
        """Keep a copy of the module's weights if their dev `scores` are the best so far."""
        if not self.best or rank(scores) > rank(self.best):
            self.best_epoch = len(self.history)
            self.best = scores
            self.best_weights = {
                name: tensor.detach().to("cpu", copy=True)
                for name, tensor in self.module.state_dict().items()
            }

    def save(self) -> None:
        """Write the checkpoint: the weights, the best weights, the optimisers and the counters."""
        tensors = {f"module/{name}": value for name, value in self.module.state_dict().items()}
        tensors |= {f"best/{name}": value for name, value in self.best_weights.items()}
        for number, optimiser in enumerate(self.optimisers):
            for index, slots in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{slot}": value for slot, value in slots.items()}
        write_entry(self.path, as_arrays(tensors), **{c: getattr(self, c) for c in COUNTERS})

    def finish(self) -> None:
        """Put the best weights in the module, and shrink the checkpoint to just those.

        It stays, or a stop before DVC has recorded the stage would lose the whole run.
        """
        if self.best_weights:
            self.module.load_state_dict(self.best_weights)
            self.best_weights = {}
            self.optimisers = []
            self.save()

    def resume(self) -> None:
        """Continue from the checkpoint, if there is a whole one."""
        entry = read_entry(self.path)
        if entry is None:
            return
        arrays, counters = entry
        tensors = as_weights(arrays)
        vars(self).update(counters)
        note(f"Resuming from a checkpoint, at step {self.step:,}")
        self.module.load_state_dict(_under("module", tensors))
        self.best_weights = _under("best", tensors)
        for number, optimiser in enumerate(self.optimisers):
            state: dict[int, Weights] = {}
            for name, value in _under(str(number), tensors).items():
                index, slot = name.split("/")
                state.setdefault(int(index), {})[slot] = value
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def rank(scores: Scores) -> tuple[float, float]:
    """A key by which better scores sort higher.

    The lower loss breaks a tie. Small dev sets tie often, and the earlier epoch is undertrained.
    """
    main_score = next(iter(scores.values()))
    return main_score, -scores["dev_loss"]


def _under(group: str, tensors: Weights) -> Weights:
    """The tensors named `group/NAME`, by NAME."""
    prefix = f"{group}/"
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
