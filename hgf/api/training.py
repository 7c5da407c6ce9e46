"""`hgf.train`: from features to a model."""

from typing import Any

import pandas as pd

from hgf.api.features import Features
from hgf.api.parameters import Given, gather
from hgf.bundle.learnt import Learnt
from hgf.bundle.packing import assemble, best_seed
from hgf.components.settings import read_section
from hgf.errors import UserError
from hgf.inference.predictor import Predictor
from hgf.models.training.graphs import training_graphs
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_seed

SECTIONS = ("graphs", "model", "train", "start")


def train(
    features: Features, params: Given = None, /, seed: int | None = None, **sections: Any
) -> Predictor:
    """Train a model, choosing its epoch on dev.

    For example, `hgf.train(features, model={"name": "mmgcn"}, train={"epochs": 10})`.

    Args:
        features: What `hgf.extract` or `hgf.open_features` gave.
        params: The path of a params.yaml, or a dict of its sections or of keys like `train.lr`.
        seed: With none, each of `train.seeds` is trained and the best on dev is kept. If those are
            not given either, the seed is 0.
        **sections: Values for `graphs`, `model`, `train` or `start`. They win over `params`.
            `model={"name": Mine}` takes a class of your own.
    """
    if not isinstance(features, Features):
        raise UserError("hgf.train takes what hgf.extract or hgf.open_features returns.")
    params = gather(params, sections, SECTIONS)
    settings = read_section(params, "train", TrainSettings)
    has_seeds = seed is None and "seeds" in settings.model_fields_set
    seeds = settings.seeds if has_seeds else (seed or 0,)
    graphs = training_graphs(features.rows, features.vectors, params)
    trained = {
        number: train_seed(graphs["train"], graphs["dev"], params, number) for number in seeds
    }
    best = best_seed([run for _, run in trained.values()])
    model, run = trained[best["seed"]]
    bundle = assemble(
        model,
        run,
        features.extractors,
        graphs["train"],
        graphs["dev"],
        params,
        features.source,
        Learnt.of(features.rows, features.given),
    )
    return Predictor(bundle, history=pd.DataFrame(run["history"]))
