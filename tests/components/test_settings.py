"""A component's settings are its own."""

import subprocess
import sys

import pytest

from hgf.components.settings import read_params
from hgf.errors import UserError
from hgf.workspace.new import write_component
from hgf.workspace.parameters import assign
from tests.workspaces import ROOT


@pytest.fixture
def params(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind in ("model", "text", "visual"):
        write_component(kind, f"my-{kind}")
    return read_params(ROOT / "params.yaml")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"model.name": "mmgcn", "model.gender": "early"}, "gender is not a setting of mmgcn"),
        ({"model.width": 256}, "multiple of 20"),
        ({"model.smoothness": 1}, "not a setting of hgf-milag"),
        ({"model.name": "plugins/my-model.py", "model.smooth": 1}, "Did you mean smoothness"),
        ({"model.name": "plugins/my-text.py"}, r"one class that extends hgf\.Network"),
        ({"corpus.test_session": 2}, "not a setting of table"),
        ({"audio.bands": 2}, "not a setting of is10"),
        ({"text.epochs": 2}, "under finetune"),
        ({"text.extractor": "plugins/my-text.py", "finetune.epochs": 2}, "would do nothing"),
        ({"visual.extractor": "plugins/my-visual.py", "visual.weights": "a"}, "not a setting"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(params, values, message):
    with pytest.raises(UserError, match=message):
        assign(params, values)


def test_a_replaced_component_takes_its_own_settings_with_it(params):
    assign(params, {"model.name": "plugins/my-model.py", "model.smoothness": 1, "model.width": 256})
    assign(params, {"model.name": "no-context"})
    assert (params["model"]["width"], "smoothness" in params["model"]) == (256, False)


def test_only_the_named_model_is_imported():
    program = "import sys, hgf.models.stored as s; s.MODELS.named('mmgcn').cls; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in imported if "baselines." in name] == ["hgf.models.baselines.mmgcn"]
    assert not {"hgf.models.hgf_milag", "torch_geometric"} & set(imported)
