"""A study's table, from each variant's predictions. Scores are fractions, and means over seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

import pandas as pd

from hgf.data.schema import Split, Utterance
from hgf.evaluation.headline import INTERVAL, caveats_of, score_with_interval
from hgf.evaluation.intervals import paired_difference
from hgf.evaluation.scores import TITLES, first_seed, score_classes, score_seeds
from hgf.evaluation.slices import SHIFTS, emotion_changes, ids_of, labelled_as
from hgf.reporting.study_rows import CLASS_PREFIX, DIFFERENCE_PARTS, difference_column

Row = dict[str, Any]
SCORED_SPLITS: tuple[Split, ...] = ("dev", "test")


@dataclass(frozen=True)
class Variant:
    """What one row of a study is made from."""

    predictions: pd.DataFrame  # Of dev and test, for every seed, after `with_shifts`
    labels: Sequence[str]  # Those that it could give
    trainings: Sequence[Mapping[str, Any]] = ()  # The summary of each training run
    facts: Mapping[str, Any] = field(default_factory=dict)  # Further columns, such as `changes`

    @cached_property
    def splits(self) -> dict[str, pd.DataFrame]:
        """Its predictions, by split. Someone else's may lack dev."""
        return {str(split): rows for split, rows in self.predictions.groupby("split")}


def with_shifts(predictions: pd.DataFrame, utterances: Sequence[Utterance]) -> pd.DataFrame:
    """Add the column `shifts`: whether it is a test turn where its speaker's emotion shifts."""
    is_test = predictions["split"] == "test"
    changes = emotion_changes(labelled_as(predictions[is_test], utterances))
    shifts = [changes.get(key) == SHIFTS for key in ids_of(predictions)]
    return predictions.assign(shifts=is_test & pd.Series(shifts, predictions.index))


def compare_variants(variants: Mapping[str, Variant], references: Sequence[str]) -> list[Row]:
    """A row for each variant, by its name, with its difference from each of `references`."""
    labels = sorted(set().union(*(variant.labels for variant in variants.values())))
    rows = []
    for name, variant in variants.items():
        row: Row = {"variant": name}
        for split in SCORED_SPLITS:
            row |= _scores(variant, split)
            for reference in references:
                parts = _difference(variant, variants[reference], split)
                for part, value in zip(DIFFERENCE_PARTS, parts, strict=True):
                    row[difference_column(split, part, reference, references)] = value
        test = variant.splits["test"]
        shifts = test[test["shifts"]]
        row["test_shift_weighted_f1"] = score_seeds(shifts)["weighted_f1"] if len(shifts) else None
        row |= {CLASS_PREFIX + one["label"]: one["f1"] for one in score_classes(test, labels)}
        row["test_utterances"] = len(first_seed(test))
        row["test_dialogues"] = test["dialogue"].nunique()
        row["seeds"] = " ".join(map(str, test["seed"].unique()))
        rows.append(row | _cost(variant.trainings) | {"reference": references[0], **variant.facts})
    columns = dict.fromkeys(column for row in rows for column in row)
    return [columns | row for row in rows]


def warnings_of(variant: Variant, source: Mapping[str, Any]) -> list[str]:
    """What a table must say of its data, from one of its variants and the corpus's `source`."""
    warnings = []
    if source.get("made_up"):
        warnings.append("The data is made up, so the scores say nothing about real conversations.")
    if source.get("is_slice"):
        warnings.append("This is a slice of the corpus, cut for a quick trial.")
    return warnings + caveats_of(variant.splits["test"])


def shown_scores(row: Mapping[str, Any]) -> list[str]:
    """Weighted F1 on dev and on test, as text."""
    scores = (row[f"{split}_weighted_f1"] for split in SCORED_SPLITS)
    return ["" if score is None else f"{score:.4f}" for score in scores]


def _scores(variant: Variant, split: str) -> Row:
    scores = {}
    if split in variant.splits:
        scores = score_with_interval(variant.splits[split], variant.labels)
    scores["weighted_f1_low"], scores["weighted_f1_high"] = scores.get(INTERVAL) or (None, None)
    names = ("weighted_f1", "weighted_f1_sd", "weighted_f1_low", "weighted_f1_high", *TITLES)
    return {f"{split}_{name}": scores.get(name) for name in names}


def _difference(variant: Variant, reference: Variant, split: str) -> tuple[Any, ...]:
    found = None
    if variant is not reference and split in variant.splits and split in reference.splits:
        found = paired_difference(variant.splits[split], reference.splits[split])
    return (found.value, found.low, found.high, found.verdict) if found else (None,) * 4


def _cost(trainings: Sequence[Mapping[str, Any]]) -> Row:
    """The means for one run. A run from an older hgf did not record them."""
    parameters = [run["parameters"] for run in trainings if "parameters" in run]
    seconds = [run["seconds"] for run in trainings if "seconds" in run]
    return {
        "parameters": round(fmean(parameters)) if parameters else None,
        "train_seconds": fmean(seconds) if seconds else None,
        "hardware": "; ".join(sorted({run["hardware"] for run in trainings})),
    }
