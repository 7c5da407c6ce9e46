import pytest

from hgf.components.settings import read_params
from hgf.errors import UserError
from hgf.models.settings import MODELS
from hgf.studies.definition import read_study
from tests.workspaces import ROOT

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
    assert models.pop(study.references[0]) == "hgf-milag"
    assert ("hgf-milag" in models.values()) == (name != "baselines")


def test_variants_that_need_an_absent_modality_are_left_out(params):
    study = read_study(ROOT / "studies/modalities.yaml", params, {"corpus.modalities": ["text"]})
    assert (list(study.variants), study.references) == (["Text"], ["Text"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("model.gender", "model.sex", "variant 'Ours again': model.sex is not a setting"),
        ("no-context", "lstm", "model.name is 'lstm'"),
        ("seeds: [3]", "shared: {model.sex: none}", "model.sex is not a setting"),
        ("seeds", "seed", "seed: Unknown key. Try seeds"),
        ("seeds: [3]", "grid: {train.lr: [1, 2]}", "the grid and '<b>50% & more' both set"),
        ("seeds: [3]", "grid: {graphs.window: [2, -1]}", "'Ours, graphs.window=-1': graphs.window"),
        ("seeds: [3]", "grid: {graphs.window: 2}", "grid.graphs.window: Input should be a valid"),
        ("seeds: [3]", f"grid: {{graphs.window: {[*range(400)]}}}", "limit of 1,000 variants"),
        ("seeds: [3]", "predictions: {Ours: a.csv}", "two rows would be named 'Ours'"),
        ("seeds: [3]", "search: {settings: {train.lr: {low: 2, high: 1}}}", "lr: Make low less"),
        ("seeds: [3]", "search: {settings: {train.lr: {low: 1, hihg: 2}}}", "hihg: .* Try high"),
        ("seeds: [3]", "search: {settings: {model.dropout: {low: 0, high: 2}}}", "dropout is 2"),
        ("seeds: [3]", "search: {settings: {corpus.test_session: [1, 2]}}", "an easier dev set"),
        ("seeds: [3]", "search: {settings: {train.lr: [1]}, variants: [X]}", "names 'X'"),
        (
            "seeds: [3]",
            "search: {settings: {train.lr: [1]}}\nshared: {corpus.folds: 3}",
            "would choose on test",
        ),
        ("seeds: [3]", "reference: Theirs", "'Theirs' is not one of"),
        ("seeds: [3]", "reference: [Ours, Theirs]", "'Theirs' is not one of"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_found_before_anything_runs(tmp_path, params, old, new, message):
    (tmp_path / "a.yaml").write_text(STUDY.replace(old, new))
    with pytest.raises(UserError, match=message):
        read_study(tmp_path / "a.yaml", params, {})


def test_the_baselines_are_every_model_with_one_window(params):
    variants = read_study(ROOT / "studies/baselines.yaml", params, {}).variants.values()
    assert {values["model.name"] for values in variants} == set(MODELS.built_in)
    assert not any("graphs.window" in values for values in variants)


def test_a_grid_is_crossed_with_the_variants(tmp_path, params):
    grid = "reference: Ours again\ngrid: {graphs.window: [0, 2], train.batch_size: [4, 8]}"
    (tmp_path / "a.yaml").write_text(STUDY + grid)
    study = read_study(tmp_path / "a.yaml", params, {})
    assert len(study.variants) == 12
    assert study.references == ["Ours again, graphs.window=0, train.batch_size=4"]
    last = study.variants["Ours, graphs.window=2, train.batch_size=8"]
    assert last == {"train.seeds": [3], "graphs.window": 2, "train.batch_size": 8}


def test_each_fold_runs_with_each_encoder_and_encoders_share_no_seed(tmp_path, params):
    text = "seeds: [0, 1]\nfinetune_seeds: [0, 1]\nshared: {corpus.folds: 3}"
    (tmp_path / "a.yaml").write_text(text)
    study = read_study(tmp_path / "a.yaml", params, {})
    [values] = study.variants.values()
    assert [tuple(part.values()) for part in study.parts(values, params)] == [
        (fold, *encoder) for encoder in [(0, [0, 1]), (1, [2, 3])] for fold in range(3)
    ]
    assert len(study.parts(values | {"corpus.fold": 1}, params)) == 2


def test_keys_may_be_left_to_their_defaults():
    params = {"corpus": {"kind": "table", "root": "a"}}
    study = read_study(ROOT / "studies/gender.yaml", params, {})
    assert [study.parts(values, params) for values in study.variants.values()] == [[{}]] * 5
