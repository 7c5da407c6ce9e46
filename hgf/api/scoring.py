"""`hgf.evaluate`: a model's scores, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from hgf.api.corpus import corpus_in
from hgf.api.features import Features
from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.inference.predictor import Predictor
from hgf.inference.scoring import of_split, relabelled, score_corpus, score_features


@dataclass(frozen=True, repr=False)
class Result:
    scores: dict[str, float]
    predictions: pd.DataFrame  # By id: the label, the prediction and each probability
    classes: pd.DataFrame  # By label: precision, recall, F1 and the number of utterances
    confusion: pd.DataFrame  # Utterances, by label and by prediction

    def __repr__(self) -> str:
        return f"<Result: {', '.join(f'{name} {x:.4g}' for name, x in self.scores.items())}>"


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
        known = {row.label for row in data.rows}
        rows = relabelled(of_split(data.rows, split or "test"), map or {}, model.labels, known)
        found = score_features(model, rows, data.vectors)
    else:
        if "split" not in (data := pd.DataFrame(data)):
            data = data.assign(split="test")
        with corpus_in(data) as corpus:
            found = score_corpus(model, corpus, split or "test", map or {}, live)
    table, labels = found.predictions, found.details["labels"]
    ids = [Utterance(*row).key for row in table[["split", "dialogue", "utterance"]].to_numpy()]
    confusion = pd.DataFrame(found.details["confusion"], labels, labels).astype(int)
    return Result(
        found.metrics[found.details["split"]],
        table.drop(columns="seed").set_index(pd.Index(ids, name="id")),
        pd.DataFrame(found.details["classes"]).set_index("label").drop(columns="f1_sd"),
        confusion.rename_axis(index="label", columns="predicted"),
    )
