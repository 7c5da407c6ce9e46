"""A setting that works in the stages works from Python too."""

import pandas as pd
import pytest

import hgf
from hgf.workspace.new import write_component
from tests.encoders import DEMO
from tests.miniatures import write_pickle

WORDS = {"extractor": "plugins/words.py"}
SMALL = {"model": {"name": "no-context", "width": 20}, "train": {"epochs": 4, "lr": 1e-2}}


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_component("text", "words")
    return hgf.read_corpus("table", DEMO, modalities=["text"], language="de")


@pytest.fixture
def start(corpus):
    model = hgf.train(hgf.extract(corpus, text=WORDS), **SMALL)
    model.save("start")
    return model


def adapt(table, **train):
    features = hgf.extract(table, text=WORDS)
    return hgf.train(features, model=SMALL["model"], train=train, start={"bundle": "start"})


def test_train_starts_from_start_bundle(corpus, start):
    adapted = adapt(corpus, epochs=0)
    before, after = (hgf.evaluate(model, corpus).predictions for model in (start, adapted))
    assert after["predicted"].equals(before["predicted"])
    assert [data.name for data in adapted.index.data.earlier] == ["corpus"]


def test_adapting_keeps_a_label_that_the_sample_lacks(corpus, start, capsys):
    sample = corpus.query("label != 'anger'").replace({"label": {"joy": "happy"}})
    adapted = adapt(sample, epochs=6, lr=2e-3)
    assert set(adapted.labels) == set(start.labels) - {"joy"} | {"happy"}
    assert "keeps every label that it knows, though no training utterance has anger" in (
        capsys.readouterr().err
    )
    adapted.save("adapted")
    assert adapted.index.train["epoch"] > 0
    angry = corpus.query("label == 'anger' and split == 'train'")[["text"]]
    before, after = (m.predict(transcript=angry)["p_anger"].mean() for m in (start, adapted))
    assert after > 2 / 3 * before > 0.3  # Training against the absent label would halve it.


def test_a_corpus_with_a_label_set_of_its_own_keeps_to_it(corpus, start, capsys):
    names = {"joy": "positive", "neutral": "neutral"}
    sentiments = corpus.assign(label=corpus["label"].map(names).fillna("negative"))
    assert adapt(sentiments, epochs=0).labels == ["negative", "neutral", "positive"]
    assert "a label set of its own" in capsys.readouterr().err


def test_extract_maps_columns_once(corpus):
    expected = hgf.extract(corpus, text=WORDS)["text"]
    theirs = corpus.rename(columns={"text": "Utterance"}).drop(columns="utterance")
    theirs = theirs[["split", "dialogue", "speaker", "Utterance", "label"]]
    theirs.to_csv("theirs.csv", index=False)
    mapping = {"columns": {"text": "Utterance"}}
    for table in (pd.read_csv("theirs.csv"), hgf.read_corpus("table", "theirs.csv", **mapping)):
        pd.testing.assert_frame_equal(
            hgf.extract(table, corpus=mapping, text=WORDS)["text"], expected
        )


def test_a_readers_setting_that_came_too_late_is_refused(tmp_path):
    table = hgf.read_corpus("features", write_pickle(tmp_path / "a.pkl", "meld-sdt"))
    with pytest.raises(hgf.UserError, match=r"corpus\.labels is 'sentiment', but .* not read that"):
        hgf.extract(table, {"corpus.kind": "meld", "corpus.labels": "sentiment"})
    with pytest.raises(hgf.UserError, match=r"corpus\.encoding has no effect here"):
        hgf.extract(table, corpus={"encoding": "cp1250"})


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.merge(pd.DataFrame({"speaker": ["man"], "age": [40]}), how="left"),
        lambda table: pd.concat([table[:100], pd.DataFrame(table[100:].to_dict("records"))]),
        lambda table: table[["split", "dialogue", "speaker", "text", "label"]],
    ],
)
def test_the_made_up_mark_and_the_language_outlast_pandas(corpus, change):
    features = hgf.extract(change(corpus), text=WORDS)
    assert (features.source["made_up"], features.source["language"]) == (True, "de")
    assert list(features.vectors) == ["text"]
