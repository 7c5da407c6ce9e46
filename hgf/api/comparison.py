"""`hgf.compare`: a study on features in memory."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from hgf.api.features import Features
from hgf.api.parameters import Given, gather, in_sections
from hgf.api.training import SECTIONS
from hgf.components.settings import read_section
from hgf.compute.progress import note
from hgf.corpora.settings import CorpusSettings
from hgf.errors import UserError
from hgf.evaluation.predictions import predict_split
from hgf.models.training.graphs import training_graphs
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_seed
from hgf.reporting.sharing import without_folders
from hgf.studies.comparison import (
    SCORED_SPLITS,
    Variant,
    compare_variants,
    warnings_of,
    with_shifts,
)

Changes = Mapping[str, Any]


def compare(
    features: Features,
    variants: Mapping[str, Changes | None],
    params: Given = None,
    reference: str | Sequence[str] = (),
    **sections: Any,
) -> pd.DataFrame:
    """Train each variant with each of `train.seeds`, and give a study's table, by their names.

    For example, `hgf.compare(features, {"Usual": {}, "Slow": {"train.lr": 1e-5}})`.

    Args:
        features: What `hgf.extract` or `hgf.open_features` gave.
        variants: What each changes, as sections or as keys like `train.lr`. One may also narrow
            `corpus.modalities`.
        params: The path of a params.yaml, or a dict of its sections or keys.
        reference: The variant or variants that the others are compared with; by default, the first.
        **sections: Values for `graphs`, `model`, `train` or `start`, which all variants share.
    """
    if not isinstance(features, Features):
        raise UserError("hgf.compare takes what hgf.extract or hgf.open_features returns.")
    if not (variants and isinstance(variants, Mapping)):
        raise UserError(
            'Give the variants by name, like {"Usual": {}, "Slow": {"train.lr": 1e-5}}.'
        )
    reference = reference or next(iter(variants))
    references = [reference] if isinstance(reference, str) else list(reference)
    for name in references:
        if name not in variants:
            raise UserError(f"The reference '{name}' is not one of the variants.")

    plans = {}  # Every variant is checked before any trains.
    for name, own in variants.items():
        try:
            plans[name] = _plan(features, params, sections, own or {})
        except UserError as error:
            raise UserError(f"Variant '{name}': {error}") from None
    trained = {}
    for name, (own_params, changes) in plans.items():
        note(f"Variant '{name}'")
        trained[name] = _train(features, own_params, changes)

    warnings = " ".join(warnings_of(trained[references[0]], features.source))
    if warnings:
        note(warnings)
    table = pd.DataFrame(compare_variants(trained, references)).set_index("variant")
    return table.assign(note=warnings)


def _plan(
    features: Features, params: Given, shared: Changes, own: Changes
) -> tuple[dict[str, Any], Changes]:
    """A variant's parameters, and the sections of them that it and `shared` change."""
    if not isinstance(own, Mapping):
        raise UserError('Give what it changes as a dict, like {"model.name": Mine}.')
    changes = in_sections(shared, own)
    if stray := changes.get("corpus", {}).keys() - {"modalities"}:
        raise UserError(f"corpus.{min(stray)} has no effect on features. Give it to hgf.extract.")
    gathered = gather(params, changes, (*SECTIONS, "corpus"))
    modalities = list(features.vectors)
    if changes.get("corpus"):
        modalities = list(read_section(gathered, "corpus", CorpusSettings).modalities)
    if absent := set(modalities) - set(features.vectors):
        raise UserError(f"The features have no {min(absent)}. Shorten corpus.modalities.")
    gathered["corpus"]["modalities"] = modalities
    return gathered, changes


def _train(features: Features, params: Mapping[str, Any], changes: Changes) -> Variant:
    vectors = {modality: features.vectors[modality] for modality in params["corpus"]["modalities"]}
    graphs = training_graphs(features.rows, vectors, params)
    labelled = {row.key: row for row in features.rows if row.label}
    tables = []
    trainings = []
    for seed in read_section(params, "train", TrainSettings).seeds:
        model, training = train_seed(graphs["train"], graphs["dev"], params, seed)
        tables += [predict_split({seed: model}, graphs[split], labelled) for split in SCORED_SPLITS]
        trainings.append(training | {"seconds": model.train_seconds})
    predictions = with_shifts(pd.concat(tables, ignore_index=True), features.rows)
    facts = {
        "corpus": features.source["name"],
        "modalities": " ".join(vectors),
        "changes": json.dumps(without_folders(changes), default=lambda cls: cls.__name__),
    }
    return Variant(predictions, graphs["train"].labels, trainings, facts)
