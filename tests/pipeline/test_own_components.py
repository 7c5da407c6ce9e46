"""Files from `hgf new`, on an installed wheel."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import hgf
from tests.manual import examples
from tests.workspaces import TABLE


def test_the_manuals_road_from_an_idea_to_a_study_table(workspace):
    (new, study), [definition] = examples("extending.md", "sh"), examples("extending.md", "yaml")
    assert examples("extending.md", "text")[0] in workspace.run(*new.split())
    (workspace.folder / "studies/mine.yaml").write_text(definition)
    workspace.run(*study.split())
    table = pd.read_csv(workspace.folder / "reports/studies/mine.csv", index_col="variant")
    assert list(table.index) == ["No context", "HGF-MiLaG", "Mine"]
    assert table.loc["Mine", "test_weighted_f1"] > 0.35


def test_a_file_of_each_kind_trains_and_predicts_from_a_copied_bundle(workspace, tmp_path):
    for kind in ("corpus", "audio", "text", "visual", "model"):
        key, name = workspace.run("hgf", "new", kind, f"my_{kind}").splitlines()[1].split("=")
        workspace.set(key.strip(), name)
    workspace.set("train.seeds", [0])
    workspace.set("train.lr", 0.003)
    workspace.repro()
    metrics = json.loads(workspace.read("reports/metrics.json"))
    assert metrics["dims"] == {"audio": 64, "text": 512, "visual": 192}
    assert metrics["test"]["weighted_f1"] > metrics["majority"]["weighted_f1"] + 0.25
    assert not workspace.stale() - {"stamps"}  # It always looks, since the reader is a user's.

    (workspace.folder / "plugins/sizes.py").write_text("TWICE = 2\n")
    workspace.edit("plugins/my_model.py", "import torch\n", "import torch\nfrom . import sizes\n")
    workspace.edit("plugins/my_model.py", "2 * settings", "sizes.TWICE * settings")
    assert set(workspace.repro()) == {"stamps", "train@0", "evaluate", "bundle"}

    bundle = shutil.copytree(workspace.folder / "bundle", tmp_path / "elsewhere")
    shutil.rmtree(workspace.folder / "plugins")
    with pytest.raises(hgf.UserError, match="--trust-code"):
        hgf.load(bundle)
    corpus = hgf.read_corpus("table", workspace.folder / TABLE).query("split == 'test'")
    rows = hgf.load(bundle, trust_code=True).predict(transcript=corpus)
    expected = pd.read_csv(workspace.folder / "reports/predictions.csv").query("split == 'test'")
    np.testing.assert_allclose(rows.filter(like="p_"), expected.filter(like="p_"), atol=1e-4)
