"""From a table of predictions, whatever made it, to everything that the report shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from hgf.data.schema import SPLITS, Utterance
from hgf.errors import UserError
from hgf.evaluation.mistakes import surest_mistakes
from hgf.evaluation.reliability import reliability
from hgf.evaluation.scores import confusion, score_classes, score_majority, score_seeds
from hgf.evaluation.slices import aliases_of, score_slices

HEAD_PREFIX, CHANCE_PREFIX = "head_", "p_"
CONFIDENCES = {"before": "raw_confidence", "after": "confidence"}
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Evaluation:
    predictions: pd.DataFrame
    metrics: dict[str, Any]  # Each split's scores, and `majority`
    details: dict[str, Any]  # Like the metrics, they hold no name, id or word of the corpus.
    private: dict[str, Any]  # What does

    def summary(self) -> dict[str, Any]:
        return {"metrics": self.metrics, **self.details}


def analyse(predictions: pd.DataFrame, utterances: Sequence[Utterance] = ()) -> Evaluation:
    """Score each split in the table, and look closely at the last: test, where it is there.

    The table needs `split`, `dialogue`, `utterance`, `label` and `predicted`. It may have `seed`,
    `p_<label>`, `raw_confidence` and `head_<name>`. Rows with no label are left out.
    `utterances` supply the context, speakers, genders, groups and words, and any training labels.
    """
    table = _completed(predictions)
    chances = [c.removeprefix(CHANCE_PREFIX) for c in table if c.startswith(CHANCE_PREFIX)]
    tables: Tables = {s: rows for s in SPLITS if len(rows := table[table["split"] == s])}
    split, shown = list(tables.items())[-1]
    labels = sorted({*chances, *shown["label"].unique(), *shown["predicted"].unique()})
    truth = shown[shown["seed"] == shown["seed"].iloc[0]]
    context = _labelled_as(truth, [u for u in utterances if u.split == split])
    training = [u.label for u in utterances if u.split == "train" and u.label]
    heads = [column for column in table if column.startswith(HEAD_PREFIX)]
    classes, answered = score_classes(shown, labels), set(shown["predicted"].unique())
    metrics: dict[str, Any] = _score_splits(tables, labels)
    metrics["majority"] = score_majority(training or truth["label"], list(truth["label"]))
    details = {
        "split": split,
        "majority_of": "train" if training else split,
        "labels": labels,
        "classes": classes,
        "never_predicted": [
            row["label"] for row in classes if row["utterances"] and row["label"] not in answered
        ],
        "confusion": confusion(shown, labels),
        "heads": {h.removeprefix(HEAD_PREFIX): _score_splits(tables, labels, h) for h in heads},
        "groups": _score_groups(shown, context, utterances, labels),
        "slices": score_slices(shown, context, labels),
        "calibration": {
            name: {when: reliability(rows, c) for when, c in CONFIDENCES.items() if c in rows}
            for name, rows in tables.items()
            if "confidence" in rows
        },
        "seeds": [
            {"seed": seed}
            | _score_splits({s: rows[rows["seed"] == seed] for s, rows in tables.items()}, labels)
            for seed in table["seed"].unique().tolist()
        ],
    }
    names = {u.speaker.casefold(): u.speaker for u in reversed(context)}
    private = {
        "split": split,
        "mistakes": surest_mistakes(shown, context),
        "speakers": {alias: names[name] for name, alias in aliases_of(context).items()},
    }
    working = [*heads, *CONFIDENCES.values()]
    return Evaluation(table.drop(columns=working, errors="ignore"), metrics, details, private)


def _completed(predictions: pd.DataFrame) -> pd.DataFrame:
    table = predictions[predictions["label"].notna() & (predictions["label"] != "")]
    if table.empty:
        raise UserError("No utterance has a label, so there is nothing to score.")
    table = table.astype({"dialogue": str, "utterance": str}).reset_index(drop=True)
    chances = table[[column for column in table if column.startswith(CHANCE_PREFIX)]]
    table = table.assign(seed=table.get("seed", 0))
    return table.assign(confidence=chances.max(axis=1)) if chances.shape[1] else table


def _labelled_as(truth: pd.DataFrame, utterances: Sequence[Utterance]) -> list[Utterance]:
    """With the labels that were scored, which may have been mapped or kept apart."""
    ids = zip(truth["dialogue"].tolist(), truth["utterance"].tolist(), strict=True)
    labels = dict(zip(ids, truth["label"].tolist(), strict=True))
    return [replace(u, label=labels.get((u.dialogue, u.id))) for u in utterances]


def _score_splits(
    tables: Tables, labels: Sequence[str], column: str = "predicted"
) -> dict[str, dict[str, float]]:
    answered = {split: rows.dropna(subset=column) for split, rows in tables.items()}
    return {s: score_seeds(rows, column, labels) for s, rows in answered.items() if len(rows)}


def _score_groups(
    table: pd.DataFrame,
    context: Sequence[Utterance],
    utterances: Sequence[Utterance],
    labels: Sequence[str],
) -> dict[str, dict[str, float]]:
    """Groups that are named for speakers are left to the scores by speaker, which name nobody."""
    speakers = {u.speaker.casefold() for u in utterances}
    group_of = {(u.dialogue, u.id): u.group for u in context if u.group.casefold() not in speakers}
    ids = zip(table["dialogue"].tolist(), table["utterance"].tolist(), strict=True)
    groups = table.groupby(pd.Series([group_of.get(i, "") for i in ids], table.index))
    return {str(name): score_seeds(rows, labels=labels) for name, rows in groups if name}
