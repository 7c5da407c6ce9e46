"""From models and graphs to everything that the report shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd

from hgf.data.schema import Utterance
from hgf.evaluation.predictions import HEAD_PREFIX, WORKING_COLUMNS, predict_split
from hgf.evaluation.reliability import reliability
from hgf.evaluation.scores import confusion, score_classes, score_majority, score_seeds
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel


@dataclass(frozen=True)
class Evaluation:
    predictions: pd.DataFrame
    metrics: dict[str, Any]
    details: dict[str, Any]


def evaluate(
    models: Mapping[int, StoredModel],
    dev: GraphSet,
    test: GraphSet,
    utterances: Sequence[Utterance],
) -> Evaluation:
    labelled = {u.key: u for u in utterances if u.label is not None}
    sets = {"dev": dev, "test": test}
    tables = {split: predict_split(models, graphs, labelled) for split, graphs in sets.items()}
    training, truth = (
        [u.label for u in utterances if u.split == split and u.label] for split in ("train", "test")
    )
    scores = {split: score_seeds(table) for split, table in tables.items()}
    metrics = {
        "dims": test.dims,
        **scores,
        "majority": score_majority(training, truth),
    }
    labels = sorted({*test.labels, *truth})
    heads = [column for column in tables["test"] if column.startswith(HEAD_PREFIX)]
    details = {
        "labels": labels,
        "classes": score_classes(tables["test"], labels),
        "confusion": confusion(tables["test"], labels),
        "heads": {
            head.removeprefix(HEAD_PREFIX): {
                split: score_seeds(table.dropna(subset=head), head)
                for split, table in tables.items()
                if table[head].notna().any()
            }
            for head in heads
        },
        "subsets": ({"+".join(test.dims): scores} | _score_subsets(models, sets, labelled))
        if len(test.dims) > 1
        else {},
        "groups": {
            group: score_seeds(rows) for group, rows in tables["test"].groupby("group") if group
        },
        "calibration": {
            split: {
                "before": reliability(table, "raw_confidence"),
                "after": reliability(table, "confidence"),
            }
            for split, table in tables.items()
        },
        "seeds": [
            {"seed": seed}
            | {split: score_seeds(table[table["seed"] == seed]) for split, table in tables.items()}
            for seed in models
        ],
    }
    predictions = pd.concat(tables.values(), ignore_index=True)
    return Evaluation(predictions.drop(columns=WORKING_COLUMNS + heads), metrics, details)


def _score_subsets(
    models: Mapping[int, StoredModel],
    sets: Mapping[str, GraphSet],
    labelled: Mapping[str, Utterance],
) -> dict[str, dict[str, Any]]:
    """The same models, given only some of their modalities."""
    modalities = list(sets["test"].dims)
    return {
        "+".join(given): {
            split: score_seeds(predict_split(models, graphs, labelled, {*modalities} - {*given}))
            for split, graphs in sets.items()
        }
        for count in range(len(modalities) - 1, 0, -1)
        for given in combinations(modalities, count)
    }
