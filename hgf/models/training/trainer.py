"""Train one seed, choosing the epoch on dev. Nothing here sees the test split."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hgf.components.settings import read_section
from hgf.compute.cache import entry_path
from hgf.compute.device import (
    autocast,
    computing,
    describe_hardware,
    pick_device,
    resolve_precision,
)
from hgf.compute.memory import advising_on_memory
from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.store import digest
from hgf.errors import UserError
from hgf.files.digests import digest_of_paths
from hgf.graphs.batching import collate, group
from hgf.graphs.graph import Graph
from hgf.graphs.graphset import UNKNOWN, GraphSet, tensor_digest
from hgf.loop.dev_scores import dev_scores
from hgf.loop.epochs import Learner, fit, seed_step
from hgf.loop.state import Scores
from hgf.models.adapting import StartSettings, read_start
from hgf.models.calibration import fit_temperature
from hgf.models.network import Network
from hgf.models.predict import predict
from hgf.models.settings import ModelSettings
from hgf.models.stored import StoredModel
from hgf.models.training.from_corpus import (
    batch_size_for,
    class_weights_for,
    epochs_for,
    unseen_labels,
)
from hgf.models.training.modality_dropout import drop_modalities
from hgf.models.training.settings import TrainSettings
from hgf.models.training.warm_start import take_weights
from hgf.nn.cpu.onednn_linear import bf16_products
from hgf.staleness.sources import code_digest

OUT_OF_PLAY = -100.0  # Added to a logit, it leaves that class no probability and no gradient.


class ModelLearner(Learner):
    """A model as the training loop takes it. No step reads from the device, so no GPU waits."""

    name = "Training"
    rates = "train.lr"
    module: Network

    def __init__(
        self,
        network: Network,
        train: GraphSet,
        dev: GraphSet,
        settings: TrainSettings,
        device: torch.device,
    ) -> None:
        self.module = network.to(device)
        self.settings = settings
        self.device = device
        self.train = train.to(device)
        self.dev = dev.to(device)
        # A label that only the starting model knows would otherwise be unlearnt at every step.
        self.unseen = unseen_labels(train)
        shifts = [OUT_OF_PLAY if label in self.unseen else 0.0 for label in train.labels]
        self.unseen_shift = torch.tensor(shifts, device=device)
        self.batch_size = batch_size_for(settings, train)
        weights = class_weights_for(settings, train)
        self.class_weights = None if weights is None else weights.to(device)
        self.precision = resolve_precision(settings.precision, device)
        self.products_only = self.precision == "bf16" and device.type == "cpu"
        self.optimisers = [
            torch.optim.Adam(
                network.parameters(), settings.lr, weight_decay=settings.weight_decay, fused=True
            )
        ]

    def batches(self, epoch: int, random: np.random.Generator) -> list[list[Graph]]:
        graphs = self.train.dialogues
        return group([graphs[n] for n in random.permutation(len(graphs))], self.batch_size)

    def step(self, graphs: list[Graph]) -> Tensor:
        network = self.module.train()
        batch = collate(graphs)
        batch.class_weights = self.class_weights
        drop_modalities(batch, network.modalities, self.settings.modality_dropout)
        with bf16_products() if self.products_only else autocast(self.precision, self.device):
            output = network(batch)
            if hasattr(batch, "shift"):
                output = output.shifted(self.settings.share_correction * batch.shift)
            if self.unseen:
                output = output.shifted(self.unseen_shift)
            loss = network.loss(output, batch)
        self.optimisers[0].zero_grad()
        loss.backward()
        self.optimisers[0].step()
        return loss.detach()

    def score(self) -> Scores:
        self.module.fit_on_dev(self.dev, self.class_weights)
        return self.score_start()

    def score_start(self) -> Scores:
        return dev_scores(
            predict(self.module, self.dev.dialogues).probabilities, self.dev.classes()
        )


def train_seed(
    train: GraphSet, dev: GraphSet, params: Mapping[str, Any], seed: int
) -> tuple[StoredModel, dict[str, Any]]:
    """`train_model`, as the sections `model`, `train` and `start` of `params` say."""
    design = read_section(params, "model", ModelSettings)
    settings = read_section(params, "train", TrainSettings)
    start = read_start(read_section(params, "start", StartSettings), train)
    return train_model(train, dev, design, settings, seed, start)


@advising_on_memory("Training", "Lower train.batch_size or graphs.window.")
@computing()
def train_model(
    train: GraphSet,
    dev: GraphSet,
    design: ModelSettings,
    settings: TrainSettings,
    seed: int,
    start: StoredModel | None = None,
) -> tuple[StoredModel, dict[str, Any]]:
    """The model at its best epoch, and how it was made. It resumes after a stop.

    With `start`, training begins from those of its weights that fit. They are kept, as epoch 0,
    unless a later epoch is better on dev.
    """
    if not (epochs_for(settings, train) or start):
        raise UserError("train.epochs is 0, and there is no model to start from. Raise it.")
    seed_step(seed, 0)
    model = StoredModel.new(design, train.dims, train.labels)
    with model.choice.running():
        return _train(model, train, dev, settings, seed, start)


def _train(
    model: StoredModel,
    train: GraphSet,
    dev: GraphSet,
    settings: TrainSettings,
    seed: int,
    start: StoredModel | None,
) -> tuple[StoredModel, dict[str, Any]]:
    epochs = epochs_for(settings, train)
    device = pick_device()
    model.network.fit_statistics(train.dialogues)
    taken = take_weights(model, start) if start else []
    learner = ModelLearner(model.network, train, dev, settings, device)
    resolved = {"precision": learner.precision, "batch_size": learner.batch_size, "epochs": epochs}
    origin = {
        "seed": seed,
        "model": model.design(),
        "parameters": sum(weights.numel() for weights in model.network.parameters()),
        "settings": settings.model_dump(exclude={"seeds"}) | resolved,
        "versions": versions("torch"),
        "hardware": describe_hardware(device),
    }
    code = code_digest(__name__), model.choice.code_digest()
    files = digest_of_paths([*model.choice.files_read(), *model.choice.data_files])
    data = train.digest(), dev.digest(), start and tensor_digest(model.network.state_dict())
    checkpoint = entry_path("train", digest(origin, data, code, files))
    note(f"Training on {device} ({describe_hardware(device)})")
    state = fit(learner, checkpoint, epochs, seed, settings.patience, start_counts=bool(start))
    if model.choice.defined:  # Nothing could resume from it.
        checkpoint.unlink(missing_ok=True)
    score = state.best["dev_weighted_f1"]
    note(f"Seed {seed}: dev weighted F1 {score:.4f} at epoch {state.best_epoch}")
    if 0 < epochs == state.best_epoch:
        note(f"The best epoch was the last, so more may help. Try train.epochs={2 * epochs}.")
    temperature = _temperature(model.network, learner.dev)
    model = replace(model, temperature=temperature, train_seconds=state.seconds)
    outcome = {"epoch": state.best_epoch, "best": state.best, "temperature": model.temperature}
    if start:
        fresh = [name for name in model.network.state_dict() if name not in taken]
        outcome |= {"start": state.start, "fresh_weights": fresh, "kept_labels": learner.unseen}
    return model, origin | outcome | {"history": state.history}


def _temperature(network: Network, dev: GraphSet) -> float:
    labels = dev.classes()
    known = (labels != UNKNOWN) & (labels < len(dev.labels))
    probabilities = predict(network, dev.dialogues).probabilities
    return fit_temperature(probabilities[known], labels[known]) if known.any() else 1.0
