"""Train one seed, choosing the epoch on dev. Nothing here sees the test split."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from sklearn.metrics import f1_score

from hgf.checkpoint import TrainingState, seed_step
from hgf.device import describe_hardware, pick_device
from hgf.errors import UserError
from hgf.graphs.batching import batches, on_device
from hgf.graphs.graphset import UNKNOWN, GraphSet
from hgf.memory import advising_on_memory
from hgf.models.calibration import fit_temperature
from hgf.models.predict import predict
from hgf.models.settings import ModelSettings
from hgf.models.stored import StoredModel
from hgf.progress import note, progress
from hgf.provenance import code_digest, versions
from hgf.runtime import cache_folder
from hgf.store import digest, file_digest
from hgf.training.settings import TrainSettings
from hgf.training.step import TrainingStep


@advising_on_memory("Training", "Lower train.batch_size or graphs.window.")
def train_model(
    train_file: Path, dev_file: Path, design: ModelSettings, settings: TrainSettings, seed: int
) -> tuple[StoredModel, dict[str, Any]]:
    """The model at its best epoch, and how it was made. It resumes after a stop."""
    train, dev = GraphSet.read(train_file), GraphSet.read(dev_file)
    device = pick_device()
    seed_step(seed, 0)
    model = StoredModel.new(design, train.dims, train.labels)
    model.network.fit_statistics(train.graphs)
    network = model.network.to(device)
    train, dev = (replace(part, graphs=on_device(part.graphs, device)) for part in (train, dev))
    step = TrainingStep(network, settings, device)
    origin = {
        "seed": seed,
        "model": design.model_dump(),
        "settings": settings.model_dump(exclude={"seeds"}) | {"precision": step.precision},
        "versions": versions("torch", "torch-geometric"),
        "hardware": describe_hardware(device),
    }
    key = digest(origin, file_digest(train_file), file_digest(dev_file), code_digest(__name__))
    state = TrainingState(cache_folder("train") / f"{key}.safetensors", network, [step.optimiser])
    state.resume()

    for epoch in progress(range(len(state.history), settings.epochs), f"Seed {seed}"):
        if settings.patience and epoch - state.best_epoch >= settings.patience:
            break
        seed_step(seed, epoch + 1)
        network.train()
        shuffled = [train.graphs[index] for index in torch.randperm(len(train.graphs))]
        losses = [step(batch) for batch in batches(shuffled, settings.batch_size)]
        state.step += len(losses)
        state.epoch_loss = torch.stack(losses).sum().item()
        if not math.isfinite(state.epoch_loss):
            raise UserError(f"Training diverged in epoch {epoch + 1}. Lower train.lr.")
        state.end_epoch(len(losses), "dev_weighted_f1", _weighted_f1(network, dev))
        state.save_if_due()

    state.finish()
    note(f"Seed {seed}: dev weighted F1 {state.best_score:.4f} at epoch {state.best_epoch}")
    model = replace(model, temperature=_temperature(network, dev))
    outcome = {"epoch": state.best_epoch, "temperature": model.temperature}
    return model, origin | outcome | {"history": state.history}


def _temperature(network: torch.nn.Module, dev: GraphSet) -> float:
    labels = dev.classes()
    known = (labels != UNKNOWN) & (labels < len(dev.labels))
    probabilities = predict(network, dev.graphs).probabilities
    return fit_temperature(probabilities[known], labels[known]) if known.any() else 1.0


def _weighted_f1(network: torch.nn.Module, dev: GraphSet) -> float:
    labels = dev.classes()
    predicted = predict(network, dev.graphs).probabilities.argmax(axis=1)
    known = labels != UNKNOWN
    return float(f1_score(labels[known], predicted[known], average="weighted", zero_division=0))
