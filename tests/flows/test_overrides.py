import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import hgf.runner.overrides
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


def test_on_windows_a_run_sees_the_workspace_without_symbolic_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("A required privilege is not held by the client")

    (tmp_path / ".dvc").mkdir()
    (tmp_path / "data").mkdir()
    files = {".dvc/config": "[core]\nno_scm = true", "dvc.yaml": "", ".dvcignore": ""}
    files |= {"params.yaml": "train: {lr: 1}", "card.md": "old", "data/rows.csv": "rows"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with workspace_for(tmp_path, "train.lr=3"):
        pass  # DVC imports its libraries now, before the stand-in for Windows could mislead them.
    monkeypatch.setattr(hgf.runner.overrides, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "symlink_to", refuse)
    monkeypatch.setitem(sys.modules, "_winapi", SimpleNamespace(CreateJunction=os.symlink))
    for card in ("first", "second"):
        (tmp_path / "card.md").unlink()
        (tmp_path / "card.md").write_text(card)
        with workspace_for(tmp_path, "train.lr=2") as folder:
            assert (folder / "card.md").read_text() == card
            assert (folder / "data/rows.csv").read_text() == "rows"
            assert "lr: 2" in (folder / "params.yaml").read_text()
    assert (tmp_path / "params.yaml").read_text() == files["params.yaml"]
