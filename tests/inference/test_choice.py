import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import hgf as package
from hgf.bundle.index import read_index, write_index
from hgf.conversation.language import languages_in
from hgf.data.schema import Utterance
from hgf.workspace.from_bundle import choose_start
from tests.inference.conversations import BUNDLE

ENGLISH = ["The ferry leaves at nine tomorrow morning.", "Ok.", "Ciao!", "I will be there."]
GERMAN = ["Die Fähre fährt morgen früh um neun Uhr ab.", "Ja.", "Ich werde pünktlich dort sein."]
FINNISH = ["Lautta lähtee huomenna aamulla kello yhdeksän, joten älä myöhästy."]


@pytest.fixture(autouse=True)
def small_ready_models(tmp_path, monkeypatch):
    """Two tiny bundles stand where the ready models are."""
    for name, languages in (("english", []), ("multilingual", ["de"])):
        folder = shutil.copytree(BUNDLE, tmp_path / "models" / name)
        index = read_index(folder)
        data = index.data.model_copy(update={"languages": languages})
        write_index(folder, index.model_copy(update={"data": data}))
    monkeypatch.setattr("hgf.bundle.bundle.READY", tmp_path / "models")


def turns(texts, dialogue="talk"):
    return [{"dialogue": dialogue, "speaker": "Ann", "text": text} for text in texts]


@pytest.mark.parametrize(
    ("texts", "answered_by"),
    [
        (ENGLISH, "ready-english"),
        (["Ow!"], "ready-english"),
        (ENGLISH * 40 + GERMAN[:1], "ready-english"),
        (GERMAN, "ready-multilingual"),
        (ENGLISH + GERMAN, "ready-multilingual"),
    ],
)
def test_the_language_picks_the_model(texts, answered_by):
    assert set(package.load().predict(transcript=turns(texts))["model"]) == {answered_by}


def test_each_dialogue_of_a_table_has_its_own_model_and_keeps_its_place():
    table = turns(GERMAN[:1], "a") + turns(ENGLISH, "b") + turns(GERMAN[1:], "a")
    rows = package.load().predict(transcript=table)
    assert rows["text"].tolist() == [turn["text"] for turn in table]
    assert (rows["model"] == "ready-multilingual").tolist() == (rows["dialogue"] == "a").tolist()


@pytest.mark.parametrize(
    ("name", "texts", "is_flagged"),
    [("ready", GERMAN, False), ("ready", FINNISH, True), ("ready-english", GERMAN, True)],
)
def test_a_language_that_the_model_lacks_is_flagged(name, texts, is_flagged):
    rows = package.load(name).predict(transcript=turns(texts))
    assert set(rows["flags"].str.contains("other_language")) == {is_flagged}


def test_live_changes_model_when_the_talk_changes_language():
    model = package.load()
    live = model.live()
    rows = [live.add(text, "Ann") for text in ENGLISH + GERMAN]
    assert [rows[0]["model"], rows[-1]["model"]] == ["ready-english", "ready-multilingual"]
    whole = model.predict(transcript=turns(ENGLISH + GERMAN)).filter(like="p_")
    assert rows[-1][whole.columns].tolist() == pytest.approx(whole.iloc[-1].tolist(), abs=1e-5)


def test_a_score_says_which_model_labelled_what(hgf, tmp_path):
    table = pd.DataFrame(turns(ENGLISH, "a") + turns(GERMAN, "b"))
    table.assign(label=package.load().labels[0]).to_csv(tmp_path / "mine.csv", index=False)
    scores = json.loads(hgf("evaluate", "table", "mine.csv", "--json"))
    assert "Labelled by ready-english: 4 utterances." in scores["notes"]
    assert "Labelled by ready-multilingual: 3 utterances." in scores["notes"]


@pytest.mark.parametrize(
    ("texts", "languages", "start"),
    [(ENGLISH, ["en"], "english"), (GERMAN, ["de"], "multilingual")],
)
def test_adapting_starts_from_the_model_for_the_corpus(texts, languages, start):
    corpus = [Utterance("train", "a", str(n), text=text) for n, text in enumerate(texts)]
    assert languages_in(corpus) == languages
    assert choose_start(Path("ready"), corpus).name == start
