"""Epochs of steps, each epoch scored on dev. A stopped run ends as an unbroken one would."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hgf.compute.device import deterministic
from hgf.compute.progress import progress
from hgf.compute.runtime import checkpoint_seconds
from hgf.errors import UserError
from hgf.loop.state import Scores, TrainingState


class Learner(ABC):
    """What differs from one kind of training to another."""

    name: str
    rates: str  # The settings to lower if it diverges
    module: torch.nn.Module  # All that training changes
    optimisers: Sequence[torch.optim.Optimizer]

    @abstractmethod
    def batches(self, epoch: int, random: np.random.Generator) -> Sequence[Any]:
        """The batches of an epoch, counted from 0. All chance must come from `random`."""

    @abstractmethod
    def step(self, batch: Any) -> Tensor:
        """Update the weights, and give the batch's loss before that."""

    @abstractmethod
    def score(self) -> Scores:
        """Score the present weights on dev."""

    def score_start(self) -> Scores:
        """Score the starting weights on dev, without fitting anything to it first."""
        return self.score()

    def after_epoch(self, state: TrainingState) -> None:  # noqa: B027
        """Called after each epoch has been scored, so that a subclass can report progress."""


def fit(
    learner: Learner,
    checkpoint: Path,
    epochs: int,
    seed: int,
    patience: int | None = None,
    warm_up: float | None = None,
    start_counts: bool = False,
) -> TrainingState:
    """Train, and leave the learner with the weights that were best on dev.

    Args:
        learner: What is trained.
        checkpoint: The file in which progress is saved. If it exists, the run resumes from it.
        epochs: The most epochs to run.
        seed: Fixes the order of batches, and dropout.
        patience: Stop after this many epochs with no gain on dev. None never stops early.
        warm_up: The share of the run over which learning rates rise to each group's `peak_lr`.
            They then fall to 0. None leaves them as they are.
        start_counts: Whether the starting weights can be the best too, as epoch 0.
    """
    state = TrainingState(checkpoint, learner.module, learner.optimisers)
    state.resume()
    saved_at = timed_until = time.monotonic()
    losses: list[Tensor] = []

    def count_time() -> None:
        nonlocal timed_until
        now = time.monotonic()
        state.seconds += now - timed_until
        timed_until = now

    def after_step(ends_epoch: bool) -> None:
        """Save if it is time to. Losses are read seldom, so that a GPU need not wait for each."""
        nonlocal saved_at
        save_is_due = time.monotonic() - saved_at >= checkpoint_seconds()
        if save_is_due or ends_epoch:
            for loss in torch.stack(losses).tolist():
                state.epoch_loss += loss
            losses.clear()
            if not math.isfinite(state.epoch_loss):
                raise UserError(f"{learner.name} diverged. Lower {learner.rates}.")
        if save_is_due:
            count_time()
            state.save()
            saved_at = time.monotonic()

    with deterministic():
        if start_counts and not state.start:
            state.start = learner.score_start()
            state.keep_if_best(state.start)
        for epoch in range(len(state.history), epochs):
            if patience and epoch - state.best_epoch >= patience:
                break
            batches = learner.batches(epoch, np.random.default_rng([seed, epoch]))
            title = f"{learner.name}, epoch {epoch + 1}"
            for batch in progress(batches[state.epoch_steps :], title):
                seed_step(seed, state.step + 1)
                if warm_up is not None:
                    done = epoch * len(batches) + state.epoch_steps
                    _set_rates(learner.optimisers, done, epochs * len(batches), warm_up)
                losses.append(learner.step(batch).detach())
                state.step += 1
                state.epoch_steps += 1
                after_step(ends_epoch=state.epoch_steps == len(batches))
            state.end_epoch(learner.score())
            count_time()
            learner.after_epoch(state)
    state.finish()
    return state


def seed_step(seed: int, step: int) -> None:
    """Seed torch from the step's number, so that a resumed run draws what an unbroken one would."""
    torch.manual_seed(int(np.random.SeedSequence([seed, step]).generate_state(1)[0]))


def _set_rates(
    optimisers: Sequence[torch.optim.Optimizer], step: int, steps: int, warm_up: float
) -> None:
    """Set the learning rates for `step` of `steps`: a linear rise, then a linear fall."""
    rising = max(1, round(warm_up * steps))
    scale = min((step + 1) / rising, (steps - step) / max(1, steps - rising))
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = group["peak_lr"] * scale
