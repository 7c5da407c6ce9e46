"""One training step of the graph model: against stock operators, and on a very long dialogue."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Batch

from benchmarks.stock_model import StockModel
from benchmarks.timing import side_by_side
from hgf.compute.device import computing, pick_device
from hgf.data.schema import GENDERS, Utterance
from hgf.graphs.build import build_graph
from hgf.graphs.graph import Graph
from hgf.graphs.graphset import GraphSet
from hgf.models.loss import joint_loss
from hgf.models.settings import ModelSettings
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import ModelLearner
from hgf.vectors import Vectors

DIMS = {"audio": 1582, "text": 1024, "visual": 342}
LABELS = list("abcdef")
DIALOGUES, SHORTEST, LONGEST, WINDOW = 120, 24, 72, 10
SETTINGS = TrainSettings(batch_size=32, modality_dropout=0, precision="fp32")
LONG_DIALOGUES = (3_000, 30_000)
ROUNDS = 25


@computing()
def measure() -> dict[str, float]:
    device, lengths = pick_device(), np.linspace(SHORTEST, LONGEST, DIALOGUES).round().astype(int)
    graphs = GraphSet(made_up_graphs(lengths), [], LABELS, DIMS).to(device)
    network = StoredModel.new(ModelSettings(), DIMS, LABELS).network.to(device)
    stock_step = _stock_step(StockModel(network).to(device))
    our_step = ModelLearner(network, graphs, graphs, SETTINGS, device).step
    theirs, ours = draw_batches(graphs.graphs), draw_batches(graphs.dialogues)
    stock_time, our_time = side_by_side(
        lambda: stock_step(Batch.from_data_list(next(theirs))),
        lambda: our_step(next(ours)).item(),
        rounds=ROUNDS,
    )
    return {"stock_seconds": stock_time, "our_seconds": our_time, "ratio": stock_time / our_time}


@computing()
def long_dialogue() -> dict[str, float]:
    device = pick_device()
    graphs = GraphSet(made_up_graphs(LONG_DIALOGUES), [], LABELS, DIMS).to(device)
    network = StoredModel.new(ModelSettings(), DIMS, LABELS).network
    learner = ModelLearner(network, graphs, graphs, SETTINGS, device)
    steps = (partial(lambda one: learner.step([one]).item(), one) for one in graphs.dialogues)
    shorter, longer = side_by_side(*steps, rounds=3)
    return {"shorter_seconds": shorter, "longer_seconds": longer, "ratio": longer / shorter}


def made_up_graphs(lengths: Iterable[int]) -> list[Graph]:
    """Two speakers, and random features."""
    random, graphs = np.random.default_rng(0), []
    for length in lengths:
        dialogue = [
            Utterance("train", "d", str(n), str(who), "", random.choice(LABELS), GENDERS[who])
            for n, who in enumerate(random.integers(2, size=int(length)).tolist())
        ]
        features = {
            m: Vectors(width, {u.key: random.standard_normal(width, np.float32) for u in dialogue})
            for m, width in DIMS.items()
        }
        graphs.append(build_graph(dialogue, features, LABELS, WINDOW))
    return graphs


def draw_batches(graphs: list[Any]) -> Iterator[list[Any]]:
    """A new batch each time, as in training: a repeated one would find its kernels compiled."""
    for seed in count():
        drawn = np.random.default_rng(seed).permutation(len(graphs))[: int(SETTINGS.batch_size)]
        yield [graphs[index] for index in drawn]


def _stock_step(model: StockModel) -> Callable[[Batch], float]:
    optimiser = torch.optim.Adam(
        model.parameters(), SETTINGS.lr, weight_decay=SETTINGS.weight_decay, fused=True
    )

    def step(batch: Batch) -> float:
        loss = joint_loss(model(batch), batch.y, batch.gender)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return loss.item()

    return step
