"""A change reruns what uses it, and nothing else."""

import json
import shutil

from dvc.repo import Repo

from hgf.components.settings import read_params
from hgf.workspace.files import dump_yaml, load_yaml
from hgf.workspace.parameters import KEYS
from tests.workspaces import TABLE, Workspace

TRAINING = {"train@0", "train@1"}
OWNERS = {
    "corpus": {"prepare"},
    "model": TRAINING,
    "train": TRAINING,
    "text": {"finetune"},
    "graphs": {"graphs", "bundle"},
    "start": set(),
}


def test_a_key_makes_just_its_owner_stale(workspace, monkeypatch):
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
            assert {"stamps"} <= set(repo.status()) <= {"stamps", *expected}, key
        (workspace.folder / "params.yaml").write_text(original)


def test_only_later_stages_follow_a_stale_one(workspace):
    with Repo(str(workspace.folder)) as repo:
        graph = repo.index.graph
        needs = {
            stage.name: {earlier.name for earlier in graph[stage]} - {"stamps"} for stage in graph
        }
    assert needs == {
        "stamps": set(),
        "prepare": set(),
        "audio": {"prepare"},
        "faces": {"prepare"},
        "finetune": {"prepare"},
        "visual": {"prepare", "faces"},
        "text": {"prepare", "finetune"},
        "graphs": {"prepare", "audio", "text", "visual"},
        "start": {"prepare"},
        "train@0": {"graphs"},
        "train@1": {"graphs"},
        "evaluate": {"prepare", "graphs", "start", *TRAINING},
        "bundle": {"prepare", "audio", "visual", "finetune", "graphs", *TRAINING},
        "report": {"prepare", "audio", "faces", "visual", "finetune", "graphs", "evaluate"},
    }


def test_only_a_real_edit_of_code_in_use_reruns_its_stage(workspace, finished, tmp_path):
    site = shutil.copytree(workspace.site, tmp_path / "moved")
    workspace.environment["PYTHONPATH"] = str(site)
    params = workspace.read("params.yaml")
    workspace.run("hgf", "upgrade")
    for name, line in (("errors.py", "# A comment"), ("models/baselines/mmgcn.py", "LAYERS = 9")):
        with (site / "hgf" / name).open("a") as code:
            code.write(f"{line}\n")
    assert workspace.repro() == ["stamps"]
    assert (workspace.read("params.yaml"), workspace.hashes()) == (params, finished.hashes())
    with (site / "hgf/reporting/page.css").open("a") as style:
        style.write("h1 { color: teal }\n")
    assert workspace.repro() == ["stamps", "report"]
    assert not workspace.stale()


def test_a_colleagues_clone_reruns_nothing(workspace, finished, tmp_path):
    workspace.run("dvc", "remote", "add", "--default", "folder", tmp_path / "remote")
    workspace.run("dvc", "push")
    commit(workspace)
    workspace.run("git", "clone", ".", tmp_path / "clone")
    site = shutil.copytree(workspace.site, tmp_path / "their install")
    clone = Workspace(tmp_path / "clone", site, tmp_path / "their cache")
    clone.run("hgf", "upgrade")
    clone.run("dvc", "pull")
    assert clone.repro() == ["stamps"]
    assert clone.hashes() == finished.hashes()


def commit(workspace):
    for setting in ("user.name=test", "user.email=test@example.org"):
        workspace.run("git", "config", *setting.split("="))
    workspace.run("git", "add", ".")
    workspace.run("git", "commit", "--message", "Baseline")


def test_an_experiment_and_the_way_back(workspace, finished):
    commit(workspace)
    workspace.run("dvc", "exp", "run", "-S", "train.seeds=[1]")
    difference = json.loads(workspace.run("dvc", "params", "diff", "--json"))["params.yaml"]
    assert difference == {"train.seeds": {"old": "[0, 1]", "new": "[1]"}}
    assert workspace.read("reports/metrics.json") != finished.read("reports/metrics.json")
    workspace.set("train.seeds", [0, 1])
    assert workspace.repro() == ["stamps"]
    assert workspace.hashes() == finished.hashes()


def test_adding_one_clip_decodes_one_clip(workspace):
    row = "ferry,man,male,Yes.,joy,test,media/ferry.mp4,0.2,1.3,0.5 0.2 0.3 0.6\n"
    (workspace.folder / TABLE).write_text(workspace.read(TABLE) + row)
    output = workspace.run("dvc", "repro", "audio", "faces")
    assert "audio: decoding 1 of 216 clips" in output
    assert "faces: decoding 1 of 216 clips" in output


def test_upgrade_keeps_the_users_stages_and_words(workspace):
    own = {"cmd": "wc -l reports/predictions.csv > ${out}", "deps": ["reports/predictions.csv"]}
    pipeline = load_yaml(workspace.folder / "dvc.yaml")
    pipeline["stages"]["count"], pipeline["vars"][0]["out"] = own, "count.txt"
    (workspace.folder / "dvc.yaml").write_bytes(dump_yaml(pipeline))
    workspace.edit("pipeline/report.py", "Write the report", "My own report")
    # As in a workspace from before there was a card.md
    (workspace.folder / "card.md").unlink()
    workspace.edit("bundle/README.md", "## Limits", "Recorded in our studio.\n## Limits")
    workspace.run("hgf", "upgrade")
    assert "My own report" in workspace.read("pipeline/report.py.old1")
    assert workspace.read("card.md").endswith("-->\nRecorded in our studio.\n")
    assert set(workspace.repro()) == {"stamps", "bundle", "count"}
    assert workspace.read("count.txt").startswith("145 ")
    assert workspace.read("bundle/README.md").count("Recorded in our studio.") == 1
