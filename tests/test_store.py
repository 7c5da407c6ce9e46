import numpy as np
import pandas as pd
import pytest

from hgf.data import store
from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.files.spreadsheet import write_csv


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    store.write_text(tmp_path / "file", "old")
    with (
        pytest.raises(UserError, match=r"Cannot write .*file: disk full"),
        store.atomic(tmp_path / "file") as partial,
    ):
        partial.write_text("half")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_wrong_newer_or_damaged_file_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "file"
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT_VERSION", 99)
        store.write_arrays(path, "features", {"values": np.ones(9)})
    with pytest.raises(UserError, match="kind 'graphs'"):
        store.read_arrays(path, "graphs")
    with pytest.raises(UserError, match="format 99"):
        store.read_arrays(path, "features")
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(UserError, match="damaged"):
        store.read_arrays(path, "features")


def test_keys_cannot_collide():
    assert Utterance("dev", "a/b", "c").key != Utterance("dev", "a", "b/c").key


def test_formulas_stay_text(tmp_path):
    write_csv(tmp_path / "a.csv", pd.DataFrame({"id": ["=1+1", "a"], "value": [-1, 2]}))
    assert (tmp_path / "a.csv").read_text() == "id,value\n'=1+1,-1\na,2\n"
