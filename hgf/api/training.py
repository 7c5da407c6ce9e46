"""`hgf.train`: from features to a model."""

from typing import Any

import pandas as pd

from hgf.api.features import Features
from hgf.api.parameters import Given, gather
from hgf.bundle.packing import assemble, best_seed
from hgf.components.settings import read_section
from hgf.errors import UserError
from hgf.graphs.build import build_graphs
from hgf.graphs.settings import GraphSettings
from hgf.inference.predictor import Predictor
from hgf.models.settings import ModelSettings
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model

SECTIONS = ("graphs", "model", "train")


def train(
    features: Features, params: Given = None, /, seed: int | None = None, **sections: Any
) -> Predictor:
    """Train with `seed`; or else with each of `train.seeds`, keeping the best on dev; or with 0.

    For example, `hgf.train(features, model={"name": "mmgcn"}, train={"epochs": 10})`.
    """
    if not isinstance(features, Features):
        raise UserError("hgf.train takes what hgf.extract returns.")
    params = gather(params, sections, SECTIONS)
    design = read_section(params, "model", ModelSettings)
    settings = read_section(params, "train", TrainSettings)
    window = read_section(params, "graphs", GraphSettings).window
    listed = seed is None and "seeds" in settings.model_fields_set
    sets = build_graphs(features.rows, features.vectors, window)
    trained = {
        number: train_model(sets["train"], sets["dev"], design, settings, number)
        for number in (settings.seeds if listed else [seed or 0])
    }
    model, run = trained[best_seed([run for _, run in trained.values()])["seed"]]
    parts = features.extractors, sets["train"], sets["dev"], window, features.source
    return Predictor(assemble(model, run, *parts), pd.DataFrame(run["history"]))
