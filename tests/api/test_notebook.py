"""Research from a notebook."""

import pandas as pd
import pytest

import hgf
from hgf.compute.cache import cache_folder
from tests.encoders import DEMO
from tests.miniatures import write_pickle

CELL = """
class Mine(hgf.Network):
    class Settings(hgf.Network.Settings):
        gain: float = 1

    def __init__(self, settings, dims, classes):
        super().__init__(settings, dims, classes)
        self.head = torch.nn.Linear(sum(dims.values()), classes)

    def forward(self, batch):
        return hgf.sole_head(self.head, SIGN * self.settings.gain * self.joined_features(batch))
"""
QUICK = {"epochs": 1, "seeds": [0]}


@pytest.fixture
def features(tmp_path):
    return hgf.extract(hgf.read_corpus("features", write_pickle(tmp_path / "a.pkl", "iemocap")))


@pytest.fixture
def notebook():
    exec(f"import hgf, torch\nSIGN = 1\n{CELL}", names := {"__name__": "__main__"})
    return names


def test_a_class_from_a_cell_never_resumes_what_its_variables_once_gave(features, notebook):
    def losses():
        model = hgf.train(features, model={"name": notebook["Mine"], "gain": 2}, train=QUICK)
        return model.history["loss"].tolist()

    first = losses()
    notebook["SIGN"] = -1
    assert losses() != first
    assert not any(cache_folder("train").iterdir())


def test_saving_a_class_from_a_cell_says_what_is_needed(features, notebook, tmp_path):
    model = hgf.train(features, model={"name": notebook["Mine"]}, train=QUICK)
    with pytest.raises(hgf.UserError, match=r"Mine exists only .*%%writefile mine.py"):
        model.save(tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_a_variant_may_narrow_the_modalities(features, notebook):
    variants = {"All": None, "Text": {"corpus.modalities": ["text"]}}
    table = hgf.compare(features, variants, model={"name": notebook["Mine"]}, train=QUICK)
    assert table["parameters"].to_dict() == {"All": (29 + 1) * 4, "Text": (12 + 1) * 4}
    assert (table["train_seconds"] > 0).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"finetune.epochs": 1}, "'B': 'finetune' has no effect here"),
        ({"corpus": {"folds": 3}}, "corpus.folds has no effect"),
        ({"train.rate": 1}, "Did you mean train.lr"),
        ({"model.name": dict}, "dict must extend hgf.Network"),
        ("mmgcn", "as a dict"),
    ],
)
def test_a_wrong_variant_is_refused_before_any_trains(features, changes, message, capsys):
    with pytest.raises(hgf.UserError, match=message):
        hgf.compare(features, {"A": {}, "B": changes})
    assert "Training" not in capsys.readouterr().err


def test_any_corpus_can_be_cut_to_a_slice(tmp_path):
    pickle = write_pickle(tmp_path / "a.pkl", "iemocap")
    features = hgf.extract(hgf.read_corpus("features", pickle, most=10))
    assert features.utterances["split"].value_counts().tolist() == [12, 12, 12]
    assert features.source["is_slice"]
    whole = hgf.read_corpus("table", DEMO)
    cut = hgf.read_corpus("table", DEMO, most={"train": 20})
    assert (cut["split"] == "train").sum() == 24
    assert (cut["split"] == "test").sum() == (whole["split"] == "test").sum()


def test_a_workspaces_features_train_the_model_that_it_trained(finished, tmp_path):
    features = hgf.open_features(finished.folder)
    model = hgf.train(features, finished.folder / "params.yaml", seed=1)
    table = pd.read_csv(finished.folder / "reports/predictions.csv")
    expected = table.query("split == 'test' and seed == 1")["p_joy"].tolist()
    found = hgf.evaluate(model, features).predictions["p_joy"].tolist()
    assert found == pytest.approx(expected, abs=1e-4)
    model.save(tmp_path / "bundle")
    assert (
        hgf.load(tmp_path / "bundle").bundle.learnt
        == hgf.load(finished.folder / "bundle").bundle.learnt
    )


def test_features_of_an_earlier_corpus_are_refused(workspace):
    workspace.edit("examples/demo/corpus/utterances.csv", " the ", " a ")
    workspace.repro("prepare")
    with pytest.raises(hgf.UserError, match="out of date"):
        hgf.open_features(workspace.folder)
