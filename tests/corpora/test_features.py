import pickle
import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from hgf.corpora.prepare import prepare
from hgf.corpora.readers.features import read_features
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import CorpusSettings
from hgf.corpora.unpickle import load_plain_data
from hgf.errors import UserError
from hgf.graphs.build import build_graphs
from hgf.models.settings import ModelSettings
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model
from tests.miniatures import LAYOUTS, WIDTHS, pickle_parts, write_pickle


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_read_and_trains(tmp_path, layout):
    path, parts = write_pickle(tmp_path / "a.pkl", layout), pickle_parts(layout)
    modalities = [m for m in ("audio", "text", "visual") if m in LAYOUTS[layout]]
    chosen = CorpusSettings(kind="features", root=str(path), modalities=modalities)
    corpus = prepare(read_corpus(chosen), chosen)
    last, key = corpus.utterances[-1], max(parts["test"])
    names = "happy sad neutral angry" if "iemocap" in layout else "neutral surprise fear sadness"
    assert (last.split, last.label) == ("test", names.split()[parts["labels"][key][-1]])
    assert last.gender == ("male" if "iemocap" in layout else None)
    for modality in modalities:
        np.testing.assert_allclose(
            corpus.features[modality].by_key[last.key], parts[modality][key][-1], 1e-6
        )
    dev = {u.dialogue for u in corpus.utterances if u.split == "dev"}
    assert dev in ({f"Ses04F_script0{n}" for n in "123"}, set(map(str, range(1039, 1045))))

    sets = build_graphs(corpus.utterances, corpus.features, window=2)
    assert sets["train"].dims == {modality: WIDTHS[modality] for modality in modalities}
    settings = TrainSettings(lr=1e-2, batch_size=6, epochs=8, precision="fp32")
    _, run = train_model(sets["train"], sets["dev"], ModelSettings(width=20), settings, 0)
    assert max(epoch["dev_weighted_f1"] for epoch in run["history"]) > 0.8


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_samples_are_read_without_their_code(tmp_path, monkeypatch, protocol):
    class Sample:
        def __setstate__(self, state):
            raise AssertionError("The file's own class ran.")

    Sample.__module__, Sample.__qualname__ = "theirs", "Sample"
    monkeypatch.setitem(sys.modules, "theirs", SimpleNamespace(Sample=Sample))
    parts, data = pickle_parts("iemocap"), {}
    names = {"speaker": "speakers", "label": "labels", "sentence": "sentences"}
    names |= {"audio": "audio", "visual": "visual", "text": "text"}
    keys = {"train": parts["train"][3:], "dev": parts["train"][:3], "test": parts["test"]}
    for split, key in [(name, key) for name in keys for key in keys[name]]:
        data.setdefault(split, []).append(sample := Sample())
        vars(sample).update({ours: parts[name][key] for ours, name in names.items()}, vid=key)
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(data, protocol))
    corpus = read_features(tmp_path)
    assert {u.dialogue for u in corpus.utterances if u.split == "dev"} == set(keys["dev"])
    assert (corpus.name, corpus.utterances[0].gender) == ("iemocap", "female")
    text = corpus.features["text"].by_key["dev/Ses01F_impro01/2"]
    np.testing.assert_allclose(text, parts["text"]["Ses01F_impro01"][2], 1e-6)

    for sample in (sample for samples in data.values() for sample in samples):
        sample.sbert_sentence_embeddings = np.ones((6, 3))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(data, protocol))
    assert read_features(tmp_path).features["text"].width == 3


def test_a_layout_that_other_corpora_share_does_not_borrow_melds_label_names(tmp_path):
    path = write_pickle(tmp_path / "a.pkl", "iemocap-cosmic", pickle_parts("meld-sdt"))
    corpus = read_features(path)
    assert ({u.label for u in corpus.utterances}, corpus.name) == ({*"0123"}, "")


def test_dev_comes_out_of_train_never_test(tmp_path):
    parts = pickle_parts("meld-mmgcn") | {"train": set(range(18))}
    corpus = read_features(write_pickle(tmp_path / "a.pkl", "meld-mmgcn", parts))
    assert Counter(u.split for u in corpus.utterances) == {"train": 96, "dev": 12, "test": 36}
    assert set(corpus.features["text"].by_key) == {u.key for u in corpus.utterances}


def test_features_that_are_not_finite_are_masked(tmp_path):
    parts = pickle_parts("meld-mmgcn")
    parts["audio"][3][2, 0] = np.nan
    audio = read_features(write_pickle(tmp_path / "a.pkl", "meld-mmgcn", parts)).features["audio"]
    assert (audio.flags, len(audio.by_key)) == ({"train/3/2": ["not_finite"]}, 179)


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("labels", [0], "dialogue 3 has 6 ids, 6 speakers, 1 labels"),
        ("audio", np.zeros((6, 2)), "not vectors of one width"),
        ("text", ["words"] * 6, "not in a layout"),
    ],
)
def test_parts_that_do_not_fit_are_named(tmp_path, part, value, message):
    parts = pickle_parts("meld-mmgcn")
    parts[part][3] = value
    with pytest.raises(UserError, match=message):
        read_features(write_pickle(tmp_path / "a.pkl", "meld-mmgcn", parts))


@pytest.mark.parametrize("protocol", range(6))
def test_arrays_and_containers_come_back_from_any_protocol(tmp_path, protocol):
    matrix = np.arange(6, dtype="f4").reshape(2, 3)
    arrays = [matrix, matrix.T, matrix.astype(">f8"), np.zeros(0), np.array(["M", "F"])]
    data = [*arrays, np.array([[1], "a"], object), np.int64(3), np.str_("é"), {1: {2}}]
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(data, protocol))
    np.testing.assert_equal(load_plain_data(tmp_path / "a.pkl"), data)


def test_python_2_stored_an_arrays_bytes_as_text(tmp_path):
    array = np.array([-1.5], "f4")
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(array, 3).replace(b"C\x04", b"U\x04"))
    assert load_plain_data(tmp_path / "a.pkl").tolist() == [-1.5]


def test_any_other_callable_is_refused_before_it_runs(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "a.pkl").write_bytes(pickle.dumps([Marker()]))
    with pytest.raises(UserError, match=r"names '_?io\.open', which could run code"):
        read_features(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kept", [0, 1, 1000, -1])
def test_a_truncated_pickle_is_refused(tmp_path, kept):
    path = write_pickle(tmp_path / "a.pkl", "iemocap")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(UserError, match="is cut short"):
        read_features(path)
