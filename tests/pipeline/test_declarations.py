"""dvc.yaml and params.yaml say what the code does."""

from pathlib import Path

import pytest
from hgf.components.provenance import imported_modules

from hgf.components.settings import read_params
from hgf.corpora.table import read_table
from hgf.workspace.parameters import KEYS
from tests.encoders import DEMO

ROOT = Path(__file__).parents[2]
STAGES = {n: s.get("do", s) for n, s in read_params(ROOT / "dvc.yaml")["stages"].items()}


@pytest.mark.parametrize("name", STAGES)
def test_code_deps_are_what_the_stage_imports(name):
    listed = {dep.replace("${code}", "hgf") for dep in STAGES[name]["deps"] if dep.endswith(".py")}
    assert listed == {f"{m.replace('.', '/')}.py" for m in imported_modules(f"pipeline.{name}")}


def test_every_setting_is_in_params_has_one_owner_and_is_documented():
    params = read_params(ROOT / "params.yaml")
    assert sorted(f"{section}.{key}" for section in params for key in params[section]) == sorted(
        KEYS
    )
    manual = (ROOT / "docs/parameters.md").read_text()
    for key in KEYS:
        names = {key, key.split(".")[0]}
        owners = [name for name, stage in STAGES.items() if names & set(stage.get("params", []))]
        # `train` is one stage for each seed, so it is the stages after it that list the seeds.
        assert len(owners) == 1 or (key, owners) == ("train.seeds", ["evaluate", "bundle"]), key
        assert f"`{key}`" in manual


def test_the_demo_is_small_and_its_test_sentences_are_new():
    assert sum(path.stat().st_size for path in DEMO.rglob("*")) < 4_000_000
    texts = [utterance.text for utterance in read_table(DEMO).utterances]
    assert len(set(texts)) == len(texts)
