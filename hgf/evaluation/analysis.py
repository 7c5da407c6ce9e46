"""From a table of predictions, whatever made it, to everything that the report shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hgf.data.schema import SPLITS, Utterance
from hgf.errors import UserError
from hgf.evaluation.headline import caveats_of, score_with_interval
from hgf.evaluation.mistakes import surest_mistakes
from hgf.evaluation.reliability import reliability
from hgf.evaluation.scores import confusion, first_seed, score_classes, score_majority, score_seeds
from hgf.evaluation.slices import aliases_of, ids_of, labelled_as, score_slices

HEAD_PREFIX = "head_"
CHANCE_PREFIX = "p_"
CONFIDENCES = {"before": "raw_confidence", "after": "confidence"}  # Of scaling by the temperature
Tables = dict[str, pd.DataFrame]  # By split


@dataclass(frozen=True)
class Evaluation:
    """What scoring found. `metrics` and `details` hold no name, id or word of the corpus."""

    predictions: pd.DataFrame
    metrics: dict[str, Any]  # Each split's scores, and those of the `majority` baseline
    details: dict[str, Any]  # Classes, slices, calibration and caveats
    private: dict[str, Any]  # The mistakes in their context, and the speakers' names

    def summary(self) -> dict[str, Any]:
        """All that is safe to share, as JSON."""
        return {"metrics": self.metrics, **self.details}


def analyse(predictions: pd.DataFrame, utterances: Sequence[Utterance] = ()) -> Evaluation:
    """Score each split in the table, and look closely at the last: test, where it is there.

    The table needs `split`, `dialogue`, `utterance`, `label` and `predicted`. It may have `seed`,
    `p_<label>`, `raw_confidence` and `head_<name>`. Rows with no label are left out.
    `utterances` supply the context, speakers, genders, groups and words, and any training labels.
    """
    table = _completed(predictions)
    tables = _by_split(table)
    split, shown = list(tables.items())[-1]
    known = [name.removeprefix(CHANCE_PREFIX) for name in table if name.startswith(CHANCE_PREFIX)]
    labels = sorted({*known, *shown["label"].unique(), *shown["predicted"].unique()})
    truth = list(first_seed(shown)["label"])
    context = labelled_as(shown, utterances)
    training = [u.label for u in utterances if u.split == "train" and u.label]
    heads = [name for name in table if name.startswith(HEAD_PREFIX)]

    metrics = {name: score_with_interval(rows, labels) for name, rows in tables.items()}
    metrics["majority"] = score_majority(training or truth, truth)
    details = {
        "split": split,
        "caveats": caveats_of(shown),
        "majority_of": "train" if training else split,
        "labels": labels,
        "classes": score_classes(shown, labels),
        "never_predicted": sorted(set(truth) - set(shown["predicted"].unique())),
        "confusion": confusion(shown, labels),
        "heads": {h.removeprefix(HEAD_PREFIX): _score_splits(table, labels, h) for h in heads},
        "groups": _score_groups(shown, context, utterances, labels),
        "slices": score_slices(shown, context, labels),
        "calibration": _calibration(tables) if "confidence" in table else {},
        "seeds": [
            {"seed": seed} | _score_splits(table[table["seed"] == seed], labels)
            for seed in table["seed"].unique().tolist()
        ],
    }
    first_spellings = {u.speaker.casefold(): u.speaker for u in reversed(context)}
    private = {
        "split": split,
        "mistakes": surest_mistakes(shown, context),
        "speakers": {alias: first_spellings[name] for name, alias in aliases_of(context).items()},
    }
    working = [*heads, *CONFIDENCES.values()]
    return Evaluation(table.drop(columns=working, errors="ignore"), metrics, details, private)


def _completed(predictions: pd.DataFrame) -> pd.DataFrame:
    """The labelled rows, with a seed, and with a confidence where there are probabilities."""
    table = predictions[predictions["label"].notna() & (predictions["label"] != "")]
    if table.empty:
        raise UserError("No utterance has a label, so there is nothing to score.")
    table = table.astype({"dialogue": str, "utterance": str}).reset_index(drop=True)
    chances = table[[column for column in table if column.startswith(CHANCE_PREFIX)]]
    table = table.assign(seed=table.get("seed", 0))
    return table.assign(confidence=chances.max(axis=1)) if chances.shape[1] else table


def _by_split(table: pd.DataFrame) -> Tables:
    present = set(table["split"].unique())
    return {split: table[table["split"] == split] for split in SPLITS if split in present}


def _score_splits(
    table: pd.DataFrame, labels: Sequence[str], column: str = "predicted"
) -> dict[str, dict[str, float]]:
    """Each split's scores, on the rows that have an answer in `column`."""
    tables = _by_split(table.dropna(subset=column))
    return {split: score_seeds(rows, column, labels) for split, rows in tables.items()}


def _calibration(tables: Tables) -> dict[str, dict[str, Any]]:
    found = {}
    for split, rows in tables.items():
        found[split] = {when: reliability(rows, c) for when, c in CONFIDENCES.items() if c in rows}
    return found


def _score_groups(
    table: pd.DataFrame,
    context: Sequence[Utterance],
    utterances: Sequence[Utterance],
    labels: Sequence[str],
) -> dict[str, dict[str, Any]]:
    """Groups that are named for speakers are left to the scores by speaker, which name nobody."""
    speakers = {u.speaker.casefold() for u in utterances}
    group_of = {(u.dialogue, u.id): u.group for u in context if u.group.casefold() not in speakers}
    names = pd.Series([group_of.get(key, "") for key in ids_of(table)], table.index)
    return {
        str(name): score_with_interval(rows, labels) for name, rows in table.groupby(names) if name
    }
