"""dvc.yaml and params.yaml say what the code does."""

from pathlib import Path

from hgf.components.settings import read_params
from hgf.corpora.readers.table import read_table
from hgf.workspace import stamps
from hgf.workspace.parameters import KEYS, check
from tests.encoders import DEMO

ROOT = Path(__file__).parents[2]
STAGES = {n: s.get("do", s) for n, s in read_params(ROOT / "dvc.yaml")["stages"].items()}


def test_every_stage_depends_on_its_stamp_and_on_no_source_file():
    assert set(STAGES) == {"stamps", *stamps.STAGES}
    for name in stamps.STAGES:
        assert f"outputs/stamps/{name}.json" in STAGES[name]["deps"]
    text = (ROOT / "dvc.yaml").read_text()
    assert ".py" not in text
    assert len(text.splitlines()) < 200


def test_every_setting_is_in_params_and_is_documented():
    check(params := read_params(ROOT / "params.yaml"))
    assert {f"{section}.{key}" for section in params for key in params[section]} == set(KEYS)
    manual = (ROOT / "docs/parameters.md").read_text()
    assert [key for key in KEYS if f"`{key}`" not in manual] == []
    assert "demo" not in (ROOT / "params.yaml").read_text().replace("examples/demo", "")


def test_the_demo_is_small_and_its_test_sentences_are_new():
    assert sum(path.stat().st_size for path in DEMO.rglob("*")) < 4_000_000
    texts = [utterance.text for utterance in read_table(DEMO).utterances]
    assert len(set(texts)) == len(texts)
