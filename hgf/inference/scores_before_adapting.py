"""How the model that a workspace adapts does before any training."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hgf.bundle.bundle import open_bundle
from hgf.data.schema import SOURCES, Utterance, training_labels
from hgf.evaluation.headline import score_with_interval
from hgf.inference.predictor import Predictor
from hgf.inference.scoring import score_features
from hgf.models.adapting import speaking_of


def scores_before(folder: Path, utterances: Sequence[Utterance]) -> dict[str, Any]:
    """The bundle as it came, on dev and test, choosing among the labels that training has.

    Nothing, if it knows none of those, or can read nothing of the corpus.
    """
    bundle = open_bundle(folder, code=Path())
    renamed = speaking_of(bundle.model, labels := training_labels(utterances))
    index = bundle.index.model_copy(update={"labels": renamed.labels})
    model = Predictor(replace(bundle, model=renamed, index=index))
    known = [label for label in renamed.labels if label in labels]
    scores: dict[str, Any] = {"name": f"the one in {folder.name}/"}
    for split in ("dev", "test"):
        rows = [u for u in utterances if u.split == split]
        if not known or not any(getattr(u, SOURCES[m]) for u in rows for m in model.modalities):
            return {}
        table = score_features(model, *model.describe(rows)).predictions
        chances = table[[f"p_{label}" for label in known]].set_axis(known, axis=1)
        scores[split] = score_with_interval(table.assign(predicted=chances.idxmax(axis=1)))
    return scores
