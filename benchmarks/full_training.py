"""`python -m benchmarks.full_training`: 80 epochs at IEMOCAP's size, on this machine's device."""

import os
import tempfile
from functools import partial

import numpy as np

from benchmarks.timing import seconds
from benchmarks.train_step import DIMS, LABELS, made_up_graphs
from hgf.graphs.graphset import GraphSet
from hgf.models.settings import ModelSettings
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model

DIALOGUES, DEV_EVERY, SHORTEST, LONGEST = 120, 10, 8, 110
UTTERANCES = 5_810
SETTINGS = TrainSettings(batch_size=32, epochs=80, patience=None)


def corpus() -> tuple[GraphSet, GraphSet]:
    """Train and dev, with as many dialogues and utterances as IEMOCAP's, and as long."""
    skew = (LONGEST - SHORTEST) / (UTTERANCES / DIALOGUES - SHORTEST) - 1
    lengths = SHORTEST + (LONGEST - SHORTEST) * np.linspace(0, 1, DIALOGUES) ** skew
    graphs = made_up_graphs(lengths.round())
    dev = graphs[DEV_EVERY // 2 :: DEV_EVERY]
    del graphs[DEV_EVERY // 2 :: DEV_EVERY]
    return GraphSet(graphs, [], LABELS, DIMS), GraphSet(dev, [], LABELS, DIMS)


def main() -> None:
    train, dev = corpus()
    with tempfile.TemporaryDirectory() as os.environ["HGF_CACHE"]:
        for seed, title in enumerate(("first seed, with the device's start", "second seed")):
            took = seconds(partial(train_model, train, dev, ModelSettings(), SETTINGS, seed))
            print(f"{title}: {took:.1f} s")


if __name__ == "__main__":
    main()
