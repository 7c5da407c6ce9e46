"""A change reruns what uses it, and nothing else."""

import json
import shutil

from dvc.repo import Repo

from hgf.components.settings import read_params
from hgf.workspace.parameters import KEYS
from tests.workspaces import TABLE

TRAINING = {"train@0", "train@1"}
OWNERS = {"corpus": {"prepare"}, "model": TRAINING, "train": TRAINING}


def test_each_key_makes_just_its_owner_stale(workspace, monkeypatch):
    monkeypatch.chdir(workspace.folder)
    original = workspace.read("params.yaml")
    params = read_params(workspace.folder / "params.yaml")
    for key in KEYS:
        section, name = key.split(".")
        value, expected = f"{params[section][name]}0", OWNERS.get(section, {section})
        if key == "train.seeds":
            value, expected = [0, 1, 2], {"train@2", "evaluate", "bundle"}
        workspace.set(key, value)
        with Repo(str(workspace.folder)) as repo:
            assert set(repo.status()) == expected, key
        (workspace.folder / "params.yaml").write_text(original)


def test_only_later_stages_follow_a_stale_one(workspace):
    with Repo(str(workspace.folder)) as repo:
        graph = repo.index.graph
        needs = {stage.name: {earlier.name for earlier in graph[stage]} for stage in graph}
    assert needs == {
        "prepare": set(),
        "audio": {"prepare"},
        "faces": {"prepare"},
        "finetune": {"prepare"},
        "visual": {"prepare", "faces"},
        "text": {"prepare", "finetune"},
        "graphs": {"prepare", "audio", "text", "visual"},
        "train@0": {"graphs"},
        "train@1": {"graphs"},
        "evaluate": {"prepare", "graphs", *TRAINING},
        "bundle": {"prepare", "audio", "faces", "visual", "finetune", "graphs", *TRAINING},
        "report": {"prepare", "audio", "faces", "visual", "finetune", "graphs", "evaluate"},
    }


def test_a_comment_in_the_installed_report_code_reruns_the_report_alone(workspace, tmp_path):
    site = shutil.copytree(workspace.site, tmp_path / "own")  # Other tests run on the shared one.
    workspace.environment["PYTHONPATH"] = str(site)
    for name in ("dvc.yaml", "dvc.lock", "params.yaml"):
        workspace.edit(name, f"{workspace.site}/hgf", f"{site}/hgf")
    assert not workspace.stale()
    with (site / "hgf/reporting/plots.py").open("a") as code:
        code.write("# A comment\n")
    assert workspace.repro() == ["report"]


def test_an_experiment_and_the_way_back(workspace, finished):
    for setting in ("user.name=test", "user.email=test@example.org"):
        workspace.run("git", "config", *setting.split("="))
    workspace.run("git", "add", ".")
    workspace.run("git", "commit", "--message", "Baseline")
    workspace.run("dvc", "exp", "run", "-S", "train.seeds=[1]")
    difference = json.loads(workspace.run("dvc", "params", "diff", "--json"))["params.yaml"]
    assert difference == {"train.seeds": {"old": "[0, 1]", "new": "[1]"}}
    assert workspace.read("reports/metrics.json") != finished.read("reports/metrics.json")
    workspace.set("train.seeds", [0, 1])
    assert workspace.repro() == []
    assert workspace.hashes() == finished.hashes()


def test_push_and_pull(workspace, finished, tmp_path):
    workspace.run("dvc", "remote", "add", "--default", "folder", tmp_path / "remote")
    workspace.run("dvc", "push")
    for name in ("outputs", "reports", "bundle", ".dvc/cache"):
        shutil.rmtree(workspace.folder / name)
    workspace.run("dvc", "pull")
    assert (workspace.hashes(), workspace.stale()) == (finished.hashes(), set())


def test_adding_one_clip_decodes_one_clip(workspace):
    row = "ferry,man,male,Yes.,joy,test,media/ferry.mp4,0.2,1.3,0.5 0.2 0.3 0.6\n"
    (workspace.folder / TABLE).write_text(workspace.read(TABLE) + row)
    output = workspace.run("dvc", "repro", "audio", "faces")
    assert "audio: decoding 1 of 216 clips" in output
    assert "faces: decoding 1 of 216 clips" in output


def test_upgrade_follows_a_moved_install_and_keeps_the_users_edits(workspace, tmp_path):
    workspace.environment["PYTHONPATH"] = str(shutil.copytree(workspace.site, tmp_path / "moved"))
    workspace.edit("pipeline/report.py", "Write the report", "My own report")
    before = read_params(workspace.folder / "dvc.yaml")["stages"]
    workspace.run("hgf", "upgrade")
    pipeline = read_params(workspace.folder / "dvc.yaml")
    assert (pipeline["vars"], pipeline["stages"]) == (
        [{"code": str(tmp_path / "moved/hgf")}],
        before,
    )
    assert str(tmp_path / "moved") in workspace.read("params.yaml")
    assert "My own report" in workspace.read("pipeline/report.py.old1")
