"""A bundle's scores on a labelled corpus, which need not be the one that it learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from hgf.bundle.learnt import Given
from hgf.compute.progress import progress
from hgf.corpora.audit import duplicate_ids
from hgf.corpora.corpus import Corpus
from hgf.data.schema import Utterance, group_dialogues, located
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.evaluation.analysis import CHANCE_PREFIX, Evaluation, analyse
from hgf.evaluation.evaluate import evaluate
from hgf.graphs.build import build_graph
from hgf.graphs.graphset import GraphSet
from hgf.inference.choice import as_turns
from hgf.inference.labeller import Labeller
from hgf.inference.predictor import Predictor
from hgf.inference.selection import EVERY_SPLIT, LabelMap, Selection, counted
from hgf.vectors import Vectors


def score_corpus(
    model: Predictor,
    corpus: Corpus,
    split: str | None,
    mapping: LabelMap,
    live: bool = False,
    name: str = "",
) -> Evaluation:
    """Score a model on a corpus.

    Args:
        model: The model.
        corpus: Labelled rows, with their media or features.
        split: train, dev, test or all. By default it is test, or all if the corpus names no test.
            Test and the default leave out what the model learnt from.
        mapping: New names for the corpus's labels.
        live: Whether to score each turn from its past alone.
        name: The corpus's file or folder, by which a model with no digests may know it.
    """
    if twice := next(duplicate_ids(corpus.utterances), None):
        raise UserError(f"{twice.message} Give each utterance of a dialogue its own.")
    if not corpus.features:
        model.require_extractors()
    elif model.bundle.extractors or live:
        raise UserError("This corpus holds features, but that needs raw media or text.")
    rows = located(corpus.utterances, corpus.folder)
    is_fair = split in (None, "test")
    remarks = []
    if split is None and "test" in corpus.chosen_splits:
        if _may_have_trained_on(model, corpus, name):
            remarks.append(
                "This looks like the model's own corpus, so only the test split that hgf chose is "
                "scored. If it is new, score all of it with --split all."
            )
        else:
            split = EVERY_SPLIT
    if split == EVERY_SPLIT and "test" in corpus.chosen_splits and not corpus.features:
        rows = [replace(u, split="test") for u in rows]  # We may have cut a recording in three.
    features = {str(m): vectors for m, vectors in corpus.features.items() if m in model.modalities}
    selection = select(model, rows, split or "test", mapping, features, is_fair)
    selection.method += remarks

    if live:
        selection.method.append("Each turn was scored live, from its past alone.")
        evaluation = _score_live(model, _as_one_split(selection.rows, {})[0])
    elif corpus.features:
        evaluation = score_features(model, selection.rows, features)
    else:
        evaluation = _score_raw(model, selection)
    return described(evaluation, selection)


def select(
    model: Predictor,
    rows: Sequence[Utterance],
    split: str,
    mapping: LabelMap,
    given: Given,
    is_fair: bool,
) -> Selection:
    """The split's rows under the model's labels. If `is_fair`, none that would bias the score."""
    selection = Selection.of_split(rows, split)
    selection.relabel(mapping, model.labels, rows)
    if is_fair:
        selection.leave_out_unsure()
    learnt = selection.find_learnt(model.bundles, given)
    if not is_fair:
        selection.admit(learnt)
    elif learnt == selection.scored:
        raise UserError(
            f"The model learnt from all of these {counted(len(learnt))}, so none can test it. "
            'Label new turns. To score these anyway, add --split all, or split="all" in Python.'
        )
    else:
        selection.leave_out_learnt(learnt)
    return selection


def score_features(
    model: Labeller, rows: Sequence[Utterance], features: Mapping[str, Vectors]
) -> Evaluation:
    """Score rows whose features are at hand. Rows of several splits are scored as one."""
    dims = model.index.dims
    if any(m not in features or features[m].width != width for m, width in dims.items()):
        wanted = ", ".join(f"{modality} {width} wide" for modality, width in dims.items())
        raise UserError(f"These are not the features that the model learnt from: {wanted}.")
    rows, features = _as_one_split(rows, {modality: features[modality] for modality in dims})
    dialogues = group_dialogues(rows)
    graphs = [build_graph(d, features, model.labels, model.index.window) for d in dialogues]
    keys = [utterance.key for dialogue in dialogues for utterance in dialogue]
    sets = {str(rows[0].split): GraphSet(graphs, keys, model.labels, dims)}
    return evaluate({model.index.train["seed"]: model.bundle.model}, sets, rows)


def described(evaluation: Evaluation, selection: Selection) -> Evaluation:
    """The evaluation, with what was scored and how."""
    said = {"called": selection.called, "method": selection.method, "warnings": selection.warnings}
    split = evaluation.details["split"]
    left_out = {"training_rows_left_out": selection.training_rows_left_out}
    metrics = evaluation.metrics | {split: evaluation.metrics[split] | left_out}
    return replace(evaluation, metrics=metrics, details=evaluation.details | said)


def notes_of(evaluation: Evaluation) -> list[str]:
    """Every sentence that should go with its scores, the gravest first."""
    details = evaluation.details
    return [*details["warnings"], *details["caveats"], *details["method"]]


def _may_have_trained_on(model: Predictor, corpus: Corpus, name: str) -> bool:
    """A guess for a model with no digests, by its corpus's name or size."""
    data = model.index.data
    train = [u for u in corpus.utterances if u.split == "train"]
    is_same_size = (data.utterances, data.dialogues) == (len(train), len(group_dialogues(train)))
    return not model.bundle.learnt and (is_same_size or data.name == name)


def _score_raw(model: Predictor, selection: Selection) -> Evaluation:
    """Each dialogue by the model that would label it."""
    rows, _ = _as_one_split(selection.rows, {})
    if len(model.bundles) == 1:
        return score_features(model, *model.describe(rows))
    tables = []
    for labeller, places in model.share_out(as_turns(rows)):
        own = [rows[place] for place in places]
        if scored := sum(bool(u.label) for u in own):
            tables.append(score_features(labeller, *labeller.describe(own)).predictions)
            selection.method.append(f"Labelled by {labeller.bundle.name}: {counted(scored)}.")
    return analyse(pd.concat(tables, ignore_index=True), rows)


def _score_live(model: Predictor, rows: Sequence[Utterance]) -> Evaluation:
    """Each turn from its past alone, by the very road that live turns take."""
    answers = []
    for dialogue in progress(group_dialogues(rows), "Scoring live"):
        conversation = model.live()
        for u in dialogue:
            turn = Turn(u.text, speaker=u.speaker, audio=u.audio, video=u.video)
            row = conversation.add_turn(turn)
            known = {"split": u.split, "dialogue": u.dialogue, "utterance": u.id, "label": u.label}
            chances = row.filter(regex=f"^{CHANCE_PREFIX}")
            answers.append(known | {"predicted": row["emotion"], **chances})
    return analyse(pd.DataFrame(answers), rows)


def _as_one_split(
    rows: Sequence[Utterance], features: Mapping[str, Vectors]
) -> tuple[Sequence[Utterance], Mapping[str, Vectors]]:
    """Rows of several splits all become test. Dialogue ids that repeat get their split's name."""
    if len({u.split for u in rows}) == 1:
        return rows, features
    ids_repeat = len(group_dialogues(rows)) > len({u.dialogue for u in rows})
    moved = {}
    for u in rows:
        dialogue = f"{u.split}:{u.dialogue}" if ids_repeat else u.dialogue
        moved[u.key] = replace(u, split="test", dialogue=dialogue)
    renamed = {}
    for modality, vectors in features.items():
        by_key = {moved[key].key: row for key, row in vectors.by_key.items() if key in moved}
        renamed[modality] = Vectors(vectors.width, by_key)
    return list(moved.values()), renamed
