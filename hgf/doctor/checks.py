"""Each check says what it found, or raises `Failure`."""

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

import numpy as np

from hgf.compute.device import computing, pick_device
from hgf.data.store import read_json
from hgf.doctor.layers import layer_errors
from hgf.doctor.made_up import LABELS, make_corpus, write_encoder
from hgf.features.fitted import SUMMARY, FittedExtractor
from hgf.graphs.batching import collate
from hgf.graphs.build import build_graphs
from hgf.loop.epochs import seed_step
from hgf.models.settings import MODELS, ModelSettings
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model

TOLERANCE = 1e-4
LEAST_SCORE = 0.7
Result = TypeVar("Result")


class Failure(Exception):
    """This machine does not compute what it should."""


def checks() -> Iterator[tuple[str, Callable[[], str]]]:
    yield "layers", check_layers
    yield from ((name, partial(check_model, name)) for name in MODELS.built_in)
    yield "text encoder", partial(check_encoder, frozen_layers=-2)
    yield "text adapters", partial(check_encoder, lora_rank=4)


@computing()
def check_layers() -> str:
    seed_step(0, 0)
    graphs = build_graphs(*make_corpus(length=30), window=3)["train"].to(pick_device())
    errors = layer_errors(collate(graphs.dialogues))
    if wrong := [name for name, error in errors.items() if error > 10 * TOLERANCE]:
        raise Failure(f"these do not follow their equations: {', '.join(wrong)}")
    return f"{len(errors)} follow their equations"


def check_model(name: str) -> str:
    sets = build_graphs(*make_corpus(dialogues=24, signal=3), window=2)
    design = ModelSettings(name=name, width=20)
    settings = TrainSettings(lr=1e-2, batch_size=8, epochs=12)
    model, run = _twice(lambda: train_model(sets["train"], sets["dev"], design, settings, seed=0))
    here = model.predict(sets["test"].dialogues).probabilities
    model.network.cpu()
    return _verdict(run, here, lambda: model.predict(sets["test"].dialogues).probabilities)


def check_encoder(**settings: Any) -> str:
    rows = [replace(u, text=f"so much {u.label}") for u in make_corpus(dialogues=16)[0]]
    with tempfile.TemporaryDirectory() as name:
        encoder = write_encoder(Path(name, "encoder"), ["so", "much", *LABELS])
        recipe = {"model": str(encoder), "lr": 3e-3, "head_lr": 1e-2, "batch_size": 8, "epochs": 6}

        def tune() -> tuple[FittedExtractor, dict[str, Any]]:
            out = Path(tempfile.mkdtemp(dir=name))
            fitted = FittedExtractor.fit("text", {"finetune": recipe | settings}, rows, out)
            return fitted, read_json(out / SUMMARY)

        tuned, run = _twice(tune)

        def features() -> np.ndarray:
            loaded = FittedExtractor("text", tuned.facts, tuned.folder)  # Anew, for the device
            return np.stack([*loaded.extract(rows).by_key.values()])

        return _verdict(run, features(), features)


def _twice(train: Callable[[], tuple[Result, dict[str, Any]]]) -> tuple[Result, dict[str, Any]]:
    """Train twice and compare. Each has an empty cache, or the second would resume the first."""
    runs = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, HGF_CACHE=cache):
            runs.append(train())
    if runs[0][1] != runs[1][1]:
        raise Failure("two runs with one seed differ")
    return runs[0]


def _verdict(run: dict[str, Any], here: np.ndarray, again: Callable[[], np.ndarray]) -> str:
    """Require that the run learnt, and that `here` equals what `again` gives on the CPU."""
    score = max(epoch["dev_weighted_f1"] for epoch in run["history"])
    if score < LEAST_SCORE:
        raise Failure(f"it did not learn an easy task (F1 {score:.2f})")
    found = f"learns (F1 {score:.2f}) in {run['settings']['precision']}, repeats"
    if pick_device().type == "cpu":
        return found
    with mock.patch.dict(os.environ, HGF_DEVICE="cpu"):
        gap = np.abs(here - again()).max()
    if not gap <= TOLERANCE:
        raise Failure(f"its answers differ from the CPU's by {gap:.2g}")
    return f"{found}, agrees with the CPU"
