from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from hgf.evaluation.evaluate import evaluate
from hgf.evaluation.scores import confusion, score, score_classes, score_majority, score_seeds
from hgf.graphs.build import build_graphs
from hgf.models.settings import ModelSettings
from hgf.models.stored import StoredModel
from tests.dialogues import DIMS, LABELS, make_corpus

TABLE = pd.DataFrame(
    {"seed": [0] * 4 + [1] * 4, "label": list("aaab" * 2), "predicted": list("aaab" + "aabb")}
)


def test_scores_are_means_over_seeds():
    second_seed = 0.75 * 0.8 + 0.25 * 2 / 3
    scores = score_seeds(TABLE)
    assert scores["weighted_f1"] == pytest.approx((1 + second_seed) / 2)
    assert scores["weighted_f1_sd"] == pytest.approx((1 - second_seed) / 2**0.5)
    assert (scores["accuracy"], scores["utterances"]) == (0.875, 4)
    assert confusion(TABLE, ["a", "b"]) == [[2.5, 0.5], [0, 1]]
    assert [row["precision"] for row in score_classes(TABLE, ["a", "b"])] == [1, 0.75]


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    true = list(random.choice(["neutral", "joy", "anger", "missed"], 200))
    said = list(random.choice(["neutral", "joy", "anger", "invented"], 200))
    emotions = ["joy", "anger", "missed", "invented"]
    assert score(true, said) == pytest.approx(
        {
            "weighted_f1": metrics.f1_score(true, said, average="weighted"),
            "macro_f1": metrics.f1_score(true, said, labels=sorted(set(true)), average="macro"),
            "accuracy": metrics.accuracy_score(true, said),
            "unweighted_accuracy": metrics.balanced_accuracy_score(true, said),
            "micro_f1_without_neutral": metrics.f1_score(
                true, said, labels=emotions, average="micro"
            ),
        }
    )
    assert "micro_f1_without_neutral" not in score_seeds(TABLE)


def test_a_model_and_its_baseline_are_averaged_over_the_same_classes():
    true = ["joy", "joy", "neutral", "neutral"]
    assert score(true, ["joy", "fear", "neutral", "neutral"])["macro_f1"] == (2 / 3 + 1) / 2
    assert score_majority(["neutral"], true)["macro_f1"] == (0 + 2 / 3) / 2


def test_a_class_that_no_utterance_has_gets_no_score():
    absent = score_classes(TABLE, ["a", "b", "c"])[2]
    assert [absent[name] for name in ("precision", "recall", "f1")] == [None] * 3


def test_the_majority_comes_from_training():
    scores = score_majority("bba", list("aaab"))
    assert (scores["label"], scores["accuracy"]) == ("b", 0.25)


def test_context_is_not_scored_and_an_unseen_label_is_missed():
    utterances, features = make_corpus()
    utterances[-1] = replace(utterances[-1], label=None)
    utterances[-2] = replace(utterances[-2], label="awe")
    for key in [key for key in features["visual"].by_key if key.startswith("test")]:
        del features["visual"].by_key[key]
    sets = build_graphs(utterances, features, 2)
    models = {7: StoredModel.new(ModelSettings(width=20), DIMS, LABELS)}
    result = evaluate(models, {s: sets[s] for s in ("dev", "test")}, utterances, sets["train"])
    assert result.metrics["train"]["utterances"] == len(sets["train"].keys)
    assert set(result.predictions["split"]) == {"dev", "test"}
    assert result.metrics["test"]["utterances"] == len(sets["test"].keys) - 1
    awe = next(row for row in result.details["classes"] if row["label"] == "awe")
    assert (awe["recall"], awe["utterances"]) == (0, 1)
    assert list(result.details["heads"]["visual"]) == ["dev"]
