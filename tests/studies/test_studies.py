import pandas as pd
import pytest

from hgf.components.settings import read_params
from hgf.errors import UserError
from hgf.studies.definition import read_study
from tests.miniatures import write_pickle
from tests.workspaces import ROOT, Workspace, stages_run, wait_until

STUDY = """
seeds: [3]
variants:
  Ours:
  <b>50% & more: {model.name: no-context, train.lr: 1e-2}
  Ours again: {model.gender: mid-late}
"""


@pytest.fixture
def params():
    return read_params(ROOT / "params.yaml")


@pytest.mark.parametrize("path", sorted(ROOT.glob("studies/*.yaml")), ids=lambda path: path.stem)
def test_a_shipped_study_is_valid_and_its_published_rows_are_variants(path, params):
    study = read_study(path, params, {})
    assert list(study.variants) == list(study.file.variants)
    assert all(set(rows) <= set(study.variants) for rows in study.file.published.values())


@pytest.mark.parametrize("name", ["ablations", "baselines", "gender", "window"])
def test_the_papers_studies_run_its_model_whatever_the_workspace_has(name, params):
    params["model"]["name"] = "no-context"
    study = read_study(ROOT / f"studies/{name}.yaml", params, {})
    models = {variant: values["model.name"] for variant, values in study.variants.items()}
    assert models.pop(study.reference) == "hgf-milag"
    assert ("hgf-milag" in models.values()) == (name != "baselines")


def test_variants_that_need_an_absent_modality_are_left_out(params):
    study = read_study(ROOT / "studies/modalities.yaml", params, {"corpus.modalities": ["text"]})
    assert (list(study.variants), study.reference) == (["Text"], "Text")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("model.gender", "model.sex", "variant 'Ours again': model.sex is not a setting"),
        ("no-context", "lstm", "model.name is 'lstm'"),
        ("seeds: [3]", "shared: {model.sex: none}", "model.sex is not a setting"),
        ("seeds", "seed", "seed: Extra inputs"),
        ("seeds: [3]", "reference: Theirs", "'Theirs' is not one of"),
    ],
)
def test_a_mistake_is_found_before_anything_runs(tmp_path, params, old, new, message):
    (tmp_path / "a.yaml").write_text(STUDY.replace(old, new))
    with pytest.raises(UserError, match=message):
        read_study(tmp_path / "a.yaml", params, {})


def test_a_killed_study_repeats_no_finished_variant(tmp_path):
    workspace = Workspace(tmp_path / "work", ROOT, tmp_path / "cache")
    root = write_pickle(tmp_path / "a.pkl", "iemocap")
    workspace.run("hgf", "init", ".", "--corpus=features", "--root", root, "--set=train.epochs=6")
    (workspace.folder / "mine.yaml").write_text(STUDY)
    command, log = ("hgf", "study", "mine.yaml", "--note", "Made-up data."), tmp_path / "log"
    with workspace.running(*command, log=log) as process:
        wait_until(lambda: log.read_text().count("pipeline.train") == 2 or process.poll())
    assert process.returncode == -9, log.read_text()
    assert stages_run(workspace.run(*command)) == ["train@3", "evaluate"]

    table = pd.read_csv(workspace.folder / "reports/studies/mine.csv")
    assert table["test_verdict"].fillna("").tolist() == ["", "too few seeds", "too few seeds"]
    assert table["run"][0] == table["run"][2] != table["run"][1]
    assert read_params(workspace.folder / table["run"][1] / "params.yaml")["train"]["lr"] == 1e-2
    assert r"\textless{}b\textgreater{}50\% \& more & " in workspace.read(
        "reports/studies/mine.tex"
    )
    page = workspace.read("reports/studies/index.html")
    assert ("&lt;b&gt;50%" in page, "Made-up data." in page, "<b>" in page) == (True, True, False)
    assert not (workspace.folder / "outputs").exists()
