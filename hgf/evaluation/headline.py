"""A split's scores with their interval, and in words what they cannot tell."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from hgf.data.excerpts import is_unsure_excerpt
from hgf.evaluation.intervals import (
    WANTED_REACH,
    has_few_dialogues,
    has_unsteady_seeds,
    in_stretches,
    interval,
    paired_difference,
    utterances_needed,
)
from hgf.evaluation.scores import TITLES, first_seed, score_seeds

INTERVAL = "weighted_f1_interval"


def score_with_interval(table: pd.DataFrame, labels: Iterable[str] = ()) -> dict[str, Any]:
    """One split's scores, and weighted F1's 95% interval: None under five utterances."""
    scores = score_seeds(table, labels=labels)
    found = interval(in_stretches(table))
    bounds = None if found.low is None else [found.low, found.high]
    return {"weighted_f1": scores["weighted_f1"], INTERVAL: bounds} | scores


def score_lines(scores: Mapping[str, Any]) -> list[str]:
    """The scores as a table for a terminal."""
    lines = [f"{'Utterances':26}{scores['utterances']:>7,}"]
    for name, title in TITLES.items():
        if name in scores:
            lines.append(f"{title:26}{scores[name]:7.4f}")
        if name == "weighted_f1" and scores[INTERVAL]:
            lines[-1] += "   95% interval {:.3f} to {:.3f}".format(*scores[INTERVAL])
    return lines


def caveats_of(table: pd.DataFrame) -> list[str]:
    """Sentences that must go wherever this split's score goes."""
    caveats = []
    utterances = len(first_seed(table))
    if unsure := sum(map(is_unsure_excerpt, first_seed(table)["dialogue"].astype(str))):
        caveats.append(
            f"{unsure:,} of the {utterances:,} labels were drawn where a model was unsure, "
            "so this is not a fair score."
        )
    stretches = in_stretches(table)
    if needed := utterances_needed(stretches):
        caveats.append(
            f"With {utterances:,} scored, there are too few labels to tell the score to within "
            f"{WANTED_REACH}, or {100 * WANTED_REACH:g} points. Scoring about {needed:,} would do."
        )
    if has_unsteady_seeds(table):
        caveats.append("The seeds differ so much that a narrow interval would take more of them.")
    if has_few_dialogues(table) and not has_few_dialogues(stretches):
        caveats.append(
            "There are too few dialogues to tell how others would score. "
            "The interval holds only for more turns of these same conversations."
        )
    return caveats


def describe_adapting(after: pd.DataFrame, before: pd.DataFrame) -> str:
    """Whether adapting helped, from the two models' answers for the same utterances, in order."""
    change = paired_difference(in_stretches(after), in_stretches(before))
    if change is None or change.low is None or change.high is None:
        return "There are too few labels to tell whether adapting helped."
    if change.low == change.high == 0:
        return "Adapting changed nothing in this score."
    measured = f"{change.value:+.3f} (95% interval {change.low:+.3f} to {change.high:+.3f})"
    if change.low > 0:
        return f"Adapting helped: the change is {measured}."
    if change.high < 0:
        return f"Adapting did harm: the change is {measured}."
    return f"These labels cannot tell whether adapting helped: the change is {measured}."
