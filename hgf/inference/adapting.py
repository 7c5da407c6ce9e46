"""How the model that a workspace adapts does before any training."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hgf.data.schema import SOURCES, Utterance
from hgf.inference.bundle import open_bundle
from hgf.inference.predictor import Predictor
from hgf.inference.scoring import score_features
from hgf.models.starting import speaking_of


def scores_before(folder: Path, utterances: Sequence[Utterance]) -> dict[str, Any]:
    """The bundle as it came, on dev and test. Nothing, if they hold nothing that it can read."""
    bundle = open_bundle(folder, code=Path())
    renamed = speaking_of(bundle.model, {u.label for u in utterances if u.label})
    facts = bundle.facts | {"labels": renamed.labels}
    model = Predictor(replace(bundle, model=renamed, facts=facts))
    scores: dict[str, Any] = {"name": f"The model in {folder.name}/"}
    for split in ("dev", "test"):
        rows = [u for u in utterances if u.split == split]
        if not any(getattr(u, SOURCES[m]) for u in rows for m in model.modalities):
            return {}
        scores[split] = score_features(model, *model.describe(rows)).metrics[split]
    return scores
