"""`hgf study`, on features that come ready made."""

import json
import re
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import hgf
from hgf.components.settings import read_params
from hgf.evaluation.scores import score
from tests.miniatures import pickle_parts, write_pickle
from tests.workspaces import ROOT, Workspace, stages_run, wait_until

pytestmark = pytest.mark.xdist_group("one study")
OUT = "reports/studies"
MODEL = """
import hgf
from torch import nn


class Mine(hgf.Network):
    class Settings(hgf.Network.Settings):
        gain: float = 1

    def __init__(self, settings, dims, classes):
        super().__init__(settings, dims, classes)
        self.head = nn.Linear(sum(dims.values()), classes)

    def forward(self, batch):
        return hgf.sole_head(self.head, self.settings.gain * self.joined_features(batch))
"""
SEARCH = """
title: <b>50% & more_
seeds: [3]
variants:
  "*Mine [1]": {model.name: plugins/mine.py}
grid: {model.gain: [2]}
search: {trials: 3, settings: {train.lr: {low: 1e-3, high: 1e-1, log: true}}}
predictions: {Always sad: theirs.csv}
reference: ["*Mine [1]", Always sad]
"""
FOLDS = "seeds: [0]\nshared: {corpus.folds: 2, model.width: 20}"


def new_workspace(folder, root):
    workspace = Workspace(folder / "work", ROOT, folder / "cache")
    workspace.run("hgf", "init", ".", "--corpus=features", "--root", root, "--set=train.epochs=2")
    for name, text in {"plugins/mine.py": MODEL, "mine.yaml": SEARCH, "folds.yaml": FOLDS}.items():
        (workspace.folder / name).write_text(text)
    return workspace


def table(workspace, name):
    return pd.read_csv(workspace.folder / OUT / f"{name}.csv")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A search is killed and resumed. Then the test labels are shuffled, and it runs again."""
    folder, parts = tmp_path_factory.mktemp("study"), pickle_parts("iemocap")
    study = new_workspace(folder, write_pickle(folder / "a.pkl", "iemocap", parts))
    rows = [f"{key},{turn},Sad\n" for key in parts["test"] for turn in parts["ids"][key]]
    (study.folder / "theirs.csv").write_text("dialogue,utterance,predicted\n" + "".join(rows))
    study.environment["HGF_STAGES_AT_ONCE"] = "1"
    command, log = ("hgf", "study", "mine.yaml", "--note", "Made-up data."), folder / "log"
    with study.running(*command, log=log) as process:
        wait_until(lambda: log.read_text().count("'train@3'") == 2 or process.poll())
    assert process.returncode == -9, log.read_text()
    study.resumed = stages_run(study.run(*command))
    study.rows, study.trials = table(study, "mine"), study.read(f"{OUT}/mine/trials.csv")

    for key in parts["test"]:
        parts["labels"][key] = parts["labels"][key][::-1]
    write_pickle(folder / "a.pkl", "iemocap", parts)
    study.shuffled = study.run(*command, "folds.yaml")
    return study


def test_a_killed_search_repeats_no_finished_trial(study):
    assert study.resumed.count("train@3") == 3  # Two trials of the three, and the plain variant
    assert study.resumed.count("evaluate") == 2
    assert "prepare" not in study.resumed


def test_a_search_is_the_same_with_shuffled_test_labels(study):
    before, after = study.rows, table(study, "mine")
    assert study.read(f"{OUT}/mine/trials.csv") == study.trials
    assert "train@3" not in stages_run(study.shuffled)
    assert after["changes"].equals(before["changes"])
    assert after["test_weighted_f1"][1] < before["test_weighted_f1"][1]


def test_the_rows_are_a_variant_its_best_trial_and_someone_elses(study):
    rows, trials = study.rows, table(study, "mine/trials")
    name = "*Mine [1], model.gain=2"
    assert rows["variant"].tolist() == [name, f"{name}, searched", "Always sad"]
    assert rows["dev_weighted_f1"][1] == trials["dev_weighted_f1"].max()
    assert rows["test_verdict"][1:].tolist() == ["too few seeds"] * 2
    assert rows["test_unweighted_accuracy"][2] == 0.25
    params = read_params(study.folder / rows["run"][1] / "params.yaml")
    assert params["model"]["gain"] == 2
    assert params["train"]["lr"] == json.loads(rows["changes"][1])["train.lr"]


def test_dvc_finds_a_variant_done_and_the_workspace_is_untouched(study):
    variant = Workspace(study.folder / study.rows["run"][0], study.site, study.cache)
    assert variant.repro("evaluate") == []
    assert not (study.folder / "outputs").exists()


def test_folds_are_scored_as_one_test_set(study):
    [row] = table(study, "folds").to_dict("records")
    folds = [
        pd.read_csv(study.folder / f"{run}/reports/predictions.csv") for run in row["run"].split()
    ]
    test = pd.concat(folds).query("split == 'test'")
    assert len(test) == test["utterance"].nunique() == 180
    for name, value in score(list(test["label"]), list(test["predicted"])).items():
        assert row[f"test_{name}"] == pytest.approx(value, abs=1e-6)
    assert "pooled over 2 folds by dialogue" in row["note"]


def test_python_compares_the_same_features_to_the_same_table(study, monkeypatch):
    monkeypatch.chdir(study.folder)
    expected = table(study, "mine").set_index("variant")[:2]
    variants = {name: json.loads(changes) for name, changes in expected["changes"].items()}
    found = hgf.compare(hgf.open_features(expected["run"].iloc[0]), variants, "params.yaml")
    assert (expected["train_seconds"] > 0).all()
    same = found.columns.drop(["train_seconds", "changes", "note", "seeds"])
    assert len(same) > 35
    for column in same:
        cells = [None if pd.isna(cell) else cell for cell in expected[column]]
        assert found[column].replace({np.nan: None}).tolist() == pytest.approx(cells, abs=1e-6), (
            column
        )


def test_the_page_keeps_each_study_and_holds_no_markup_or_path_of_the_users(study):
    page = study.read(f"{OUT}/index.html")
    assert all(words in page for words in ('id="mine"', 'id="folds"', "&lt;b&gt;50%", "Made-up"))
    assert not any(words in page for words in ("<b>", str(study.folder.parent), "Ses0"))
    assert len(list(study.folder.glob(f"{OUT}/mine/*.pdf"))) == 7


def test_the_page_has_both_verdicts_against_each_reference_and_links_its_files(study):
    page = study.read(f"{OUT}/index.html")
    assert page.count("Verdict on dev") == page.count("<h3>Against") == 2
    links = {unquote(link) for link in re.findall(r'href="\./(.*?)"', page)}
    assert {"mine.csv", "mine.tex", "mine/trials.csv", "mine/tsne.pdf"} <= links
    assert all((study.folder / OUT / link).is_file() for link in links)


def test_the_latex_says_what_was_scored(study):
    text = study.read(f"{OUT}/mine.tex")
    assert r"\caption{\textless{}b\textgreater{}50\% \& more\_, on test of a.pkl." in text
    assert all(words in text for words in (r"\label{tab:mine}", "Made-up data.", "too few labels"))


def test_a_dask_cluster_gives_the_same_table(study, tmp_path, monkeypatch):
    remote = new_workspace(tmp_path, study.folder.parent / "a.pkl")
    monkeypatch.setenv("HGF_CACHE", str(tmp_path / "cluster's cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        remote.environment |= {"HGF_DASK_SCHEDULER": cluster.scheduler_address}
        remote.environment |= {"HGF_STAGES_AT_ONCE": "1"}
        remote.run("hgf", "study", "folds.yaml", "--note", "Made-up data.")
    found, expected = table(remote, "folds"), table(study, "folds")
    assert found.pop("train_seconds")[0] > 0
    assert found.equals(expected.drop(columns="train_seconds"))
    assert (tmp_path / "cluster's cache/train").is_dir()
    assert not (remote.cache / "train").exists()
