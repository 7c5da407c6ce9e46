"""A score is never made of guesses or of training rows."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import hgf as python
from hgf.data.excerpts import excerpt_name
from hgf.inference.predictor import Predictor
from tests.encoders import DEMO
from tests.inference.conversations import BUNDLE

TABLE = pd.read_csv(DEMO / "utterances.csv")[["dialogue", "speaker", "text", "label"]]
IS_OLD = TABLE["dialogue"].isin(TABLE["dialogue"].unique()[:24])
OLD, NEW = TABLE[IS_OLD], TABLE[~IS_OLD]
QUICK = {"model": {"name": "no-context"}, "train": {"epochs": 1}}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_encoder):
    """A model of OLD, which names no splits, saved in `bundle` beside it."""
    folder = tmp_path_factory.mktemp("trained")
    OLD.to_csv(folder / "labels.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HGF_CACHE", str(folder / "cache"))
        corpus = python.read_corpus("table", folder / "labels.csv")
        features = python.extract(corpus, finetune={"model": tiny_encoder, "epochs": 1})
        model = python.train(features, **QUICK)
    model.save(folder / "bundle")
    return folder / "bundle", features, python.evaluate(model, features).scores


@pytest.fixture
def evaluate(hgf, trained, tmp_path):
    def run(table, *options, name="other.csv", model=trained[0]):
        table.to_csv(tmp_path / name, index=False)
        printed = hgf("evaluate", "table", name, "--model", model, "--json", *options)
        return json.loads(printed) if printed.startswith("{") else printed

    return run


def test_a_copy_gets_the_true_test_score(evaluate, trained, tmp_path):
    true = trained[2]
    scores = evaluate(OLD.assign(dialogue="x" + OLD["dialogue"]), "-o", "report.html")
    assert scores["weighted_f1"] == pytest.approx(true["weighted_f1"])
    left_out = len(OLD) - true["utterances"]
    assert (scores["utterances"], scores["training_rows_left_out"]) == (
        true["utterances"],
        left_out,
    )
    assert f"learnt from them: {left_out} utterances" in (tmp_path / "report.html").read_text()


def test_new_rows_under_the_old_name_are_all_scored(evaluate, trained):
    assert evaluate(NEW, name="labels.csv")["utterances"] == len(NEW)
    grown = evaluate(TABLE.sample(frac=1, random_state=0), name="labels.csv")
    assert grown["utterances"] == len(NEW) + trained[2]["utterances"]


def test_python_leaves_out_the_same_rows(trained):
    result = python.evaluate(python.load(trained[0]), TABLE)
    assert result.scores["utterances"] == len(NEW) + trained[2]["utterances"]
    assert "since the model learnt from them" in repr(result)


def test_a_page_of_training_rows_says_so_at_the_top(evaluate, trained, tmp_path):
    assert evaluate(OLD, "--split", "all", "-o", "report.html")["utterances"] == len(OLD)
    top, lead = (tmp_path / "report.html").read_text().split('class="lead">')
    assert f"learnt from {len(OLD) - trained[2]['utterances']} of the {len(OLD)}" in top
    assert lead.startswith("Weighted F1 on the whole corpus")


def test_nothing_but_training_rows_is_refused(evaluate, trained):
    table = trained[1].utterances.query("split == 'train'").assign(split="test")
    assert "none can test it" in evaluate(table)


def test_an_adapted_model_knows_the_rows_of_its_start(evaluate, trained, tiny_encoder, tmp_path):
    features = python.extract(NEW, finetune={"model": tiny_encoder, "epochs": 1})
    python.train(features, start={"bundle": trained[0]}, **QUICK).save(tmp_path / "adapted")
    scores = evaluate(TABLE, model=tmp_path / "adapted")
    own_test = sum(row.split == "test" for row in features.rows)
    assert scores["utterances"] == own_test + trained[2]["utterances"]
    assert not any("no record" in sentence for sentence in scores["notes"])


def test_a_bundle_from_before_digests_says_that_it_cannot_tell(evaluate):
    scores = evaluate(NEW, model=BUNDLE)
    assert scores["utterances"] == len(NEW)
    assert "no record" in scores["notes"][0]


def test_such_a_bundle_knows_a_copy_of_its_corpus_by_its_size(trained):
    bundle = replace(python.load(trained[0]).bundle, learnt=[])
    result = python.evaluate(Predictor(bundle), OLD.assign(split="train"))
    assert result.scores["utterances"] == trained[2]["utterances"]
    assert "looks like the model's own corpus" in result.notes[-1]


def test_a_result_is_scored_on_a_persons_labels_alone(evaluate, hgf, trained, tmp_path):
    NEW.drop(columns="label").to_csv(tmp_path / "talk.csv", index=False)
    hgf("predict", "talk.csv", "--model", trained[0], "-o", "result.csv")
    result = pd.read_csv(tmp_path / "result.csv")
    result = result.assign(label=result["emotion"], checked="no")  # As an older page saved it
    result.loc[:9, ["label", "checked"]] = [[label, "yes"] for label in NEW["label"][:10]]
    result.loc[40:, ["label", "checked"]] = ""
    scores = evaluate(result)
    assert scores["utterances"] == 10
    assert scores["accuracy"] == (result["label"] == result["emotion"])[:10].mean()


def test_turns_drawn_for_being_hard_are_left_out(evaluate):
    numbers = pd.factorize(NEW["dialogue"])[0]
    sample = NEW.assign(dialogue=[excerpt_name("call", "", n, unsure=n < 2) for n in numbers])
    assert evaluate(sample)["utterances"] == (numbers >= 2).sum()
    assert "not fair" in evaluate(sample[numbers < 2])
    assert "not a fair score" in evaluate(sample, "--split", "all")["notes"][0]


def test_training_takes_an_unchecked_row_as_context(tiny_encoder):
    is_guess = NEW.index % 3 == 0
    table = NEW.assign(label=NEW["label"].mask(is_guess, "guess"), checked="yes")
    table.loc[is_guess, "checked"] = "no"
    features = python.extract(table, finetune={"model": tiny_encoder, "epochs": 0})
    assert len(features.rows) == len(NEW)
    assert sum(bool(row.label) for row in features.rows) == (~is_guess).sum()
    assert "guess" not in python.train(features, **QUICK).labels


def test_a_model_that_picks_by_language_is_scored_on_what_it_predicts(trained):
    english = python.load(trained[0])
    other = python.train(trained[1], seed=1, **QUICK)
    model = Predictor(english.bundle, other.bundle)
    is_german = NEW["dialogue"] == NEW["dialogue"].iloc[0]
    table = NEW.assign(text=NEW["text"].mask(is_german, "Die Fähre kommt heute wieder zu spät."))
    scored = python.evaluate(model, table).predictions.sort_values("dialogue", kind="stable")
    table = table.sort_values("dialogue", kind="stable")
    chances = scored["p_joy"].tolist()
    assert chances == pytest.approx(model.predict(transcript=table)["p_joy"].tolist(), abs=1e-4)
    assert chances != pytest.approx(english.predict(transcript=table)["p_joy"].tolist(), abs=1e-4)
