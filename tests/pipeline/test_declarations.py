"""dvc.yaml and params.yaml say what the code does."""

import re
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


def test_a_stage_reruns_for_every_key_of_train():
    listed = {*STAGES["train"]["params"], "train.seeds"}
    assert {key for key in KEYS if key.startswith("train.")} <= listed


def files_that_match(pattern, *folders):
    files = [file for folder in folders for file in (ROOT / folder).rglob("*")]
    code = [file for file in files if file.suffix in (".py", ".jinja")]
    found = [file for file in code if re.search(pattern, file.read_text("utf-8"))]
    return {file.relative_to(ROOT).as_posix() for file in found}


def test_only_components_asks_whether_something_is_a_plugin():
    asking = (
        r"""is_plugin|import_plugin|endswith\(\(?["']\.py["']|\.built_in\.get|in \w+\.built_in:"""
    )
    found = files_that_match(asking, "hgf", "pipeline", "flows")
    assert found == {"hgf/components/kind.py", "hgf/components/plugins.py"}


def test_stages_take_their_paths_from_one_table_and_nothing_from_stamps():
    spelt = files_that_match(r"""["']outputs["'/]""", "pipeline", "hgf/workspace", "hgf/features")
    assert spelt == {"hgf/workspace/paths.py"}
    assert not files_that_match(r"paths\.(stamp|STAMPS)", "pipeline")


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
