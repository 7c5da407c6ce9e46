"""`hgf.evaluate`: a model's scores, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hgf.api.corpus import corpus_in
from hgf.api.features import Features
from hgf.compute.progress import note
from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.evaluation.headline import score_lines
from hgf.inference.predictor import Predictor
from hgf.inference.scoring import described, notes_of, score_corpus, score_features
from hgf.inference.selection import Selection


@dataclass(frozen=True, repr=False)
class Result:
    """A model's scores on one split."""

    scores: dict[str, Any]  # With `weighted_f1_interval`, the 95% interval, as [low, high]
    predictions: pd.DataFrame  # By id: the label, the prediction and each probability
    classes: pd.DataFrame  # By label: precision, recall, F1 and the number of utterances
    confusion: pd.DataFrame  # Utterances, by label and by prediction
    notes: list[str]  # What was scored, and what the scores cannot tell

    def __repr__(self) -> str:
        return "\n".join([*score_lines(self.scores), *self.notes])


def evaluate(
    model: Predictor,
    data: Features | pd.DataFrame,
    split: str | None = None,
    map: Mapping[str, str | None] | None = None,
    live: bool = False,
) -> Result:
    """Score the test split, or all of a table that has no splits. `map` renames its labels.

    With `live`, each turn is scored from its past alone.
    """
    if isinstance(data, Features):
        if live:
            raise UserError(
                "Features have read later turns too. For a live score, give the corpus."
            )
        if model.bundle.extractors and any(
            found is not data.extractors.get(m) for m, found in model.bundle.extractors.items()
        ):
            raise UserError("Other extractors made these features. Give the corpus in their place.")
        selection = Selection.of_split(data.rows, split or "test")
        selection.relabel(map or {}, model.labels, data.rows)
        found = described(score_features(model, selection.rows, data.vectors), selection)
    else:
        if "split" not in (data := pd.DataFrame(data)):
            data = data.assign(split="test")
        with corpus_in(data) as corpus:
            found = score_corpus(model, corpus, split or "test", map or {}, live)
    for sentence in (*found.details["warnings"], *found.details["caveats"]):
        note(sentence)
    table = found.predictions
    labels = found.details["labels"]
    ids = [Utterance(*row).key for row in table[["split", "dialogue", "utterance"]].to_numpy()]
    confusion = pd.DataFrame(found.details["confusion"], labels, labels).astype(int)
    return Result(
        found.metrics[found.details["split"]],
        table.drop(columns="seed").set_index(pd.Index(ids, name="id")),
        pd.DataFrame(found.details["classes"]).set_index("label").drop(columns="f1_sd"),
        confusion.rename_axis(index="label", columns="predicted"),
        notes_of(found),
    )
