import pytest

from hgf.models.training.settings import TrainSettings
from hgf.workspace.stage import PARAMS, stage


@pytest.fixture(autouse=True)
def in_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hgf.stage.STARTED", float("inf"))
    PARAMS.write_text("train: {lr: 3e-4}\ngraphs: {window: 2}")


def test_a_stage_fails_if_its_params_change_under_it():
    with pytest.raises(SystemExit, match=r"'train' in params\.yaml changed"), stage() as params:
        params.section("train", TrainSettings)
        PARAMS.write_text("train: {lr: 1e-4}\ngraphs: {window: 2}")


def test_other_params_may_change():
    with stage() as params:
        assert params.section("train", TrainSettings).lr == 0.0003
        PARAMS.write_text("train: {lr: 3e-4}\ngraphs: {window: 5}")


def test_a_stage_fails_if_its_code_changes_under_it(monkeypatch):
    monkeypatch.setattr("hgf.stage.STARTED", 0)
    with pytest.raises(SystemExit, match=r"stage\.py.* changed while"), stage():
        pass


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train: {epoch: 3}", r"train\.epoch is not a setting\. Did you mean epochs\?"),
        ("train: {lr: fast}", r"train\.lr is 'fast'"),
        ("train: {seeds: [1, 1]}", "each seed once"),
        ("train: {lr: 1, lr: 2}", "duplicate key"),
        ("train: [", "not valid YAML"),
    ],
)
def test_a_mistake_names_its_key(text, message):
    PARAMS.write_text(text)
    with pytest.raises(SystemExit, match=message), stage() as params:
        params.section("train", TrainSettings)
