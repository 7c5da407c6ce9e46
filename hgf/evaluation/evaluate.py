"""Score trained models on their graphs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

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
    """`sets` are the graphs to score, by split. `train` is scored only to show overfitting."""
    labelled = {u.key: u for u in utterances if u.label is not None}
    tables = [predict_split(models, graphs, labelled) for graphs in sets.values()]
    result = analyse(pd.concat(tables, ignore_index=True), utterances)

    def scores(graphs: GraphSet, without: Collection[str] = ()) -> dict[str, float]:
        table = predict_split(models, graphs, labelled, without)
        return score_seeds(table, labels=result.details["labels"])

    dims = next(iter(sets.values())).dims
    subsets = {"+".join(dims): {split: result.metrics[split] for split in sets}} | {
        "+".join(given): {
            split: scores(graphs, {*dims} - {*given}) for split, graphs in sets.items()
        }
        for count in range(len(dims) - 1, 0, -1)
        for given in combinations(dims, count)
    }
    return replace(
        result,
        metrics={"dims": dims} | ({"train": scores(train)} if train else {}) | result.metrics,
        details=result.details | {"subsets": subsets if len(dims) > 1 else {}},
    )
