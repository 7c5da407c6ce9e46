"""Every model's answer for every labelled utterance, as one table."""

from collections.abc import Collection, Mapping

import pandas as pd

from hgf.data.schema import Utterance
from hgf.evaluation.analysis import CHANCE_PREFIX, HEAD_PREFIX
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel


def predict_split(
    models: Mapping[int, StoredModel],
    graphs: GraphSet,
    labelled: Mapping[str, Utterance],
    without: Collection[str] = (),
) -> pd.DataFrame:
    """The table that `analyse` takes. `labelled` is by key; `without` are modalities to mask."""
    kept = [index for index, key in enumerate(graphs.keys) if key in labelled]
    rows = [labelled[graphs.keys[index]] for index in kept]
    tables = []
    for seed, model in models.items():
        prediction = model.predict(graphs.dialogues, without)
        probabilities = prediction.probabilities[kept]
        names = model.class_names()
        columns = {
            "split": [row.split for row in rows],
            "dialogue": [row.dialogue for row in rows],
            "utterance": [row.id for row in rows],
            "seed": seed,
            "label": [row.label for row in rows],
            "predicted": names[probabilities.argmax(axis=1)],
            **{CHANCE_PREFIX + label: probabilities[:, n] for n, label in enumerate(model.labels)},
            "raw_confidence": prediction.raw_confidence[kept],
            **{HEAD_PREFIX + head: names[own[kept]] for head, own in prediction.heads.items()},
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
