"""Score trained models on their graphs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import pandas as pd

from hgf.data.schema import Utterance
from hgf.evaluation.analysis import Evaluation, analyse
from hgf.evaluation.predictions import predict_split
from hgf.evaluation.scores import score_seeds
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel


def evaluate(
    models: Mapping[int, StoredModel],
    sets: Mapping[str, GraphSet],
    utterances: Sequence[Utterance],
    train: GraphSet | None = None,
) -> Evaluation:
    """Score `models`, by seed, on `sets`, by split: with all modalities, and with each subset.

    `utterances` hold the labels. `train` is scored only to show overfitting.
    """
    labelled = {u.key: u for u in utterances if u.label is not None}
    tables = [predict_split(models, graphs, labelled) for graphs in sets.values()]
    result = analyse(pd.concat(tables, ignore_index=True), utterances)

    def scores(graphs: GraphSet, without: Collection[str] = ()) -> dict[str, float]:
        table = predict_split(models, graphs, labelled, without)
        return score_seeds(table, labels=result.details["labels"])

    dims = next(iter(sets.values())).dims
    subsets = {}
    if len(dims) > 1:
        subsets["+".join(dims)] = {split: result.metrics[split] for split in sets}
    for count in range(len(dims) - 1, 0, -1):
        for given in combinations(dims, count):
            missing = set(dims) - set(given)
            subsets["+".join(given)] = {split: scores(sets[split], missing) for split in sets}
    metrics: dict[str, Any] = {"dims": dims}
    if train:
        metrics["train"] = scores(train)
    details = result.details | {"subsets": subsets}
    return replace(result, metrics=metrics | result.metrics, details=details)
