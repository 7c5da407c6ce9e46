"""A bundle's scores on a labelled corpus, which need not be the one that it learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from hgf.compute.progress import note, progress
from hgf.corpora.audit import duplicate_ids
from hgf.corpora.corpus import Corpus
from hgf.data.emotions import counterpart
from hgf.data.schema import SPLITS, Utterance, group_dialogues, located
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.evaluation.analysis import Evaluation, analyse
from hgf.evaluation.evaluate import evaluate
from hgf.files.cells import parse_label
from hgf.graphs.build import build_graph
from hgf.graphs.graphset import GraphSet
from hgf.inference.predictor import Predictor
from hgf.vectors import Vectors

EVERY_SPLIT = "all"


def score_corpus(
    model: Predictor,
    corpus: Corpus,
    split: str,
    mapping: Mapping[str, str | None],
    live: bool = False,
) -> Evaluation:
    """`mapping` renames the corpus's labels. One that is mapped to nothing is context only."""
    if twice := next(duplicate_ids(corpus.utterances), None):
        raise UserError(f"{twice.message} Give each utterance of a dialogue its own.")
    chosen = of_split(located(corpus.utterances, corpus.folder), split)
    rows = relabelled(chosen, mapping, model.labels, {u.label for u in corpus.utterances})
    if split == EVERY_SPLIT and not corpus.features:
        if "test" in corpus.chosen_splits:  # We may have cut a recording in three.
            rows = [replace(u, split="test") for u in rows]
        rows, _ = _as_one_split(rows, {})
    if live:
        return _score_live(model, rows)
    if corpus.features:
        features = {str(modality): vectors for modality, vectors in corpus.features.items()}
        if model.bundle.extractors:
            raise UserError("This corpus holds features, but the model reads raw media or text.")
    else:
        model.require_extractors()
        rows, features = model.describe(rows)
    return score_features(model, rows, features)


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
            row = conversation.take(Turn(u.text, speaker=u.speaker), u)
            known = {"split": u.split, "dialogue": u.dialogue, "utterance": u.id, "label": u.label}
            answers.append(known | {"predicted": row["emotion"], **row.filter(regex="^p_")})
    return analyse(pd.DataFrame(answers), rows)


def of_split(utterances: Sequence[Utterance], split: str) -> list[Utterance]:
    if split not in (*SPLITS, EVERY_SPLIT):
        raise UserError(f"There is no split '{split}'. Choose from {', '.join(SPLITS)} or all.")
    rows = [u for u in utterances if split in (u.split, EVERY_SPLIT)]
    if not any(u.label for u in rows):
        raise UserError(f"The corpus has no labelled utterance in the split '{split}'.")
    return rows


def relabelled(
    rows: Sequence[Utterance],
    mapping: Mapping[str, str | None],
    ours: Sequence[str],
    theirs: set[str | None],
) -> list[Utterance]:
    names: dict[str | None, str | None] = {}
    for old, new in mapping.items():
        source, target = parse_label(str(old)), parse_label(str(new)) if new else None
        if source not in theirs or (target and target not in ours):
            known = ours if source in theirs else sorted(filter(None, theirs))
            owner, label = ("model", new) if source in theirs else ("corpus", old)
            raise UserError(f"The {owner} has no label '{label}'. It has {', '.join(known)}.")
        names[source] = target
    mapped = [replace(u, label=names.get(u.label, u.label)) for u in rows]
    used = {u.label for u in mapped if u.label}
    if unknown := sorted(used - set(ours)):
        hints = [f"--map {u}={same}" for u in unknown if (same := counterpart(u, ours))]
        fix = f"Try {' '.join(hints)}" if hints else "--map THEIRS=OURS renames one"
        message = f"The model never answers {', '.join(unknown)}; it has {', '.join(ours)}. {fix}."
        if len(unknown) == len(used):
            raise UserError(message)
        note(f"{message} As it is, those utterances count as missed.")
    return mapped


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
