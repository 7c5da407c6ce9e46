"""How the model that a workspace adapts does before any training."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hgf.bundle.bundle import open_bundle
from hgf.data.schema import SOURCES, Utterance
from hgf.evaluation.analysis import CHANCE_PREFIX
from hgf.evaluation.headline import score_with_interval
from hgf.inference.predictor import Predictor
from hgf.inference.scoring import score_features
from hgf.inference.selection import Selection
from hgf.models.adapting import labels_after_adapting, speaking_of


def scores_before(folder: Path, utterances: Sequence[Utterance]) -> dict[str, Any]:
    """The summary of the `start` stage, for the bundle in `folder`.

    `left_out` are the keys of the test rows that it learnt from, which nothing may score. `method`
    and `warnings` say so. `scores` are its own on dev and test, and `answers` its test predictions,
    among the labels that the adapted model will have. Those two are absent if it knows none of
    those labels, or can read nothing of the corpus.
    """
    bundle = open_bundle(folder, code=Path())
    test = Selection.of_split(utterances, "test")
    scored = test.scored
    learnt = test.find_learnt([bundle], {})
    if learnt == scored:
        test.admit(learnt)
    else:
        test.leave_out_learnt(learnt)
    summary = {
        "left_out": sorted(scored - test.scored),
        "method": test.method,
        "warnings": test.warnings,
    }

    labels = labels_after_adapting(utterances, bundle.model.labels)
    renamed = speaking_of(bundle.model, labels)
    index = bundle.index.model_copy(update={"labels": renamed.labels})
    model = Predictor(replace(bundle, model=renamed, index=index))
    known = [label for label in renamed.labels if label in labels]
    scores: dict[str, Any] = {"name": f"the one in {folder.name}/"}
    dev = [u for u in utterances if u.split == "dev"]
    for split, rows in {"dev": dev, "test": test.rows}.items():
        if not known or not any(getattr(u, SOURCES[m]) for u in rows for m in model.modalities):
            return summary
        table = score_features(model, *model.describe(rows)).predictions
        chances = table[[CHANCE_PREFIX + label for label in known]].set_axis(known, axis=1)
        table = table.assign(predicted=chances.idxmax(axis=1))
        scores[split] = score_with_interval(table)
    answers = table[["dialogue", "utterance", "label", "predicted"]].to_dict("list")
    return summary | {"scores": scores, "answers": answers}
