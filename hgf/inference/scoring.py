"""A bundle's scores on a labelled corpus, which need not be the one that it learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from hgf.compute.progress import progress
from hgf.corpora.audit import duplicate_ids
from hgf.corpora.corpus import Corpus
from hgf.data.schema import Utterance, group_dialogues, located
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.evaluation.analysis import Evaluation, analyse
from hgf.evaluation.evaluate import evaluate
from hgf.graphs.build import build_graph
from hgf.graphs.graphset import GraphSet
from hgf.inference.predictor import Predictor
from hgf.inference.selection import EVERY_SPLIT, LabelMap, Selection
from hgf.vectors import Vectors


def score_corpus(
    model: Predictor, corpus: Corpus, split: str, mapping: LabelMap, live: bool = False
) -> Evaluation:
    """Score a split, or `all`. `mapping` renames the corpus's labels.

    With `live`, each turn is scored from its past alone.
    """
    if twice := next(duplicate_ids(corpus.utterances), None):
        raise UserError(f"{twice.message} Give each utterance of a dialogue its own.")
    selection = Selection.of_split(located(corpus.utterances, corpus.folder), split)
    selection.relabel(mapping, model.labels, corpus.utterances)
    rows = selection.rows
    if split == EVERY_SPLIT and not corpus.features:
        if "test" in corpus.chosen_splits:  # We may have cut a recording in three.
            rows = [replace(u, split="test") for u in rows]
        rows, _ = _as_one_split(rows, {})
    if live:
        selection.method.append("Each turn was scored live, from its past alone.")
        return described(_score_live(model, rows), selection)
    if corpus.features:
        features = {str(modality): vectors for modality, vectors in corpus.features.items()}
        if model.bundle.extractors:
            raise UserError("This corpus holds features, but the model reads raw media or text.")
    else:
        model.require_extractors()
        rows, features = model.describe(rows)
    return described(score_features(model, rows, features), selection)


def described(evaluation: Evaluation, selection: Selection) -> Evaluation:
    """With what was scored, and how, among its details."""
    said = {"called": selection.called, "method": selection.method, "warnings": selection.warnings}
    return replace(evaluation, details=evaluation.details | said)


def notes_of(evaluation: Evaluation) -> list[str]:
    """Every sentence that should go with its scores, the gravest first."""
    details = evaluation.details
    return [*details["warnings"], *details["caveats"], *details["method"]]


def score_features(
    model: Predictor, rows: Sequence[Utterance], features: Mapping[str, Vectors]
) -> Evaluation:
    """Rows of several splits are scored together, as test."""
    dims = model.index.dims
    if any(m not in features or features[m].width != width for m, width in dims.items()):
        wanted = ", ".join(f"{modality} {width} wide" for modality, width in dims.items())
        raise UserError(f"These are not the features that the model learnt from: {wanted}.")
    if len({u.split for u in rows}) > 1:
        rows, features = _as_one_split(rows, features)
    dialogues, read = group_dialogues(rows), {modality: features[modality] for modality in dims}
    graphs = [build_graph(d, read, model.labels, model.index.window) for d in dialogues]
    keys = [utterance.key for dialogue in dialogues for utterance in dialogue]
    sets = {str(rows[0].split): GraphSet(graphs, keys, model.labels, dims)}
    return evaluate({model.index.train["seed"]: model.bundle.model}, sets, rows)


def _score_live(model: Predictor, rows: Sequence[Utterance]) -> Evaluation:
    """Each turn from its past alone, by the very road that live turns take."""
    answers = []
    for dialogue in progress(group_dialogues(rows), "Scoring live"):
        conversation = model.live()
        for u in dialogue:
            row = conversation.add_turn(
                Turn(u.text, speaker=u.speaker, audio=u.audio, video=u.video)
            )
            known = {"split": u.split, "dialogue": u.dialogue, "utterance": u.id, "label": u.label}
            answers.append(known | {"predicted": row["emotion"], **row.filter(regex="^p_")})
    return analyse(pd.DataFrame(answers), rows)


def _as_one_split(
    rows: Sequence[Utterance], features: Mapping[str, Vectors]
) -> tuple[list[Utterance], dict[str, Vectors]]:
    repeats = len(group_dialogues(rows)) > len({u.dialogue for u in rows})
    moved = {
        u.key: replace(u, split="test", dialogue=f"{u.split}:" * repeats + u.dialogue) for u in rows
    }
    return list(moved.values()), {
        modality: Vectors(found.width, {moved[key].key: row for key, row in found.by_key.items()})
        for modality, found in features.items()
    }
