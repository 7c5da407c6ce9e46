import pytest

from hgf.errors import UserError
from hgf.runner.overrides import parse_overrides, workspace_for


@pytest.mark.parametrize(
    "overrides",
    [
        "train.lr=1e-4 train.seeds=[0, 1] corpus.root=my data",
        " train.lr=1e-4, train.seeds=0,1; corpus.root=my data ",
        ["train.lr=1e-4", "train.seeds=0,1", "corpus.root=my data"],
        {"train.lr": 1e-4, "train.seeds": [0, 1], "corpus.root": "my data"},
    ],
)
def test_overrides_in_any_form(overrides):
    expected = {"train.lr": 0.0001, "train.seeds": [0, 1], "corpus.root": "my data"}
    assert parse_overrides(overrides) == expected


def test_one_run_at_a_time(tmp_path):
    with (
        workspace_for(tmp_path, ""),
        pytest.raises(UserError, match="Another flow run"),
        workspace_for(tmp_path, ""),
    ):
        pass
