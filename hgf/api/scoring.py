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
from hgf.inference.scoring import described, notes_of, score_corpus, score_features, select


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
    """Score a model. Unless they are asked for, the rows that it learnt from are left out.

    Args:
        model: What `hgf.train` or `hgf.load` gave.
        data: The features that it was trained on, or any labelled corpus.
        split: train, dev, test or all. By default it is test, or all of a table with no splits.
        map: New names for the corpus's labels. One that is mapped to None becomes context.
        live: Whether to score each turn from its past alone.
    """
    if isinstance(data, Features):
        if live:
            raise UserError(
                "Features have read later turns too. For a live score, give the corpus."
            )
        for modality, extractor in model.bundle.extractors.items():
            made_by = data.extractors.get(modality)
            if not made_by or made_by.folder != extractor.folder:
                raise UserError("Other extractors made these features. Give the corpus instead.")
        given = {m: vectors for m, vectors in data.given.items() if m in model.modalities}
        split = split or "test"
        selection = select(model, data.rows, split, map or {}, given, is_fair=split == "test")
        found = described(score_features(model, selection.rows, data.vectors), selection)
    else:
        data = pd.DataFrame(data)
        with corpus_in(data if "split" in data else data.assign(split="test")) as corpus:
            found = score_corpus(model, corpus, split, map or {}, live)
    for sentence in notes_of(found):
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
