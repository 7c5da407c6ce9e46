"""What DVC and a study add to the work itself."""

import contextlib
import io
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.finetuning import ENCODER
from benchmarks.timing import seconds
from hgf.components.settings import read_params
from hgf.workspace.create import create_workspace
from hgf.workspace.files import dump_yaml
from hgf.workspace.parameters import assign
from hgf.workspace.stamps import STAGES

STUDY = "studies/gender.yaml"
SMALL = {"finetune.frozen_layers": -1, "finetune.epochs": 1, "train.epochs": 2}


def repro_over_work() -> dict[str, float]:
    """The demo from an empty cache. The warm process has been through the stages once before."""
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, side) for side in ("warm-up", "warm", "dvc")]
        for folder, values in zip(folders, (SMALL, {}, {}), strict=True):
            create_workspace(folder, None, {"finetune.model": ENCODER} | values)
        _every_stage(folders[0])
        work = seconds(partial(_every_stage, folders[1]))
        repro = seconds(partial(command, folders[2], "dvc", "repro"))
    return {"work_seconds": work, "repro_seconds": repro, "ratio": repro / work}


def study_speedup() -> dict[str, float]:
    """Each side starts from the demo's graphs. Only ours also draws the study's page."""
    with tempfile.TemporaryDirectory() as name:
        by_hand = Path(name, "by-hand")
        create_workspace(by_hand, None, {"finetune.model": ENCODER} | SMALL)
        command(by_hand, "dvc", "repro", "graphs", "start")
        ours = []
        for workers in ("1", "2"):
            shutil.copytree(by_hand, copy := Path(name, workers))
            os.environ["HGF_STAGES_AT_ONCE"] = workers
            ours.append(seconds(partial(command, copy, "hgf", "study", STUDY)))
        theirs = seconds(partial(_repro_each_variant, by_hand))
    return {"repro_seconds": theirs, "with_one_worker": theirs / ours[0], "ratio": theirs / ours[1]}


def run_stage(stage: str, seed: int = 0) -> None:
    """In this process, and in the current folder."""
    sys.argv = [stage, str(seed)]
    with contextlib.redirect_stderr(io.StringIO()):
        runpy.run_module(f"pipeline.{stage}")


def _every_stage(workspace: Path) -> None:
    os.environ.update(variables_for(workspace))
    seeds = read_params(workspace / "params.yaml")["train"]["seeds"]
    with contextlib.chdir(workspace):
        for stage in STAGES:
            for seed in seeds if stage == "train" else [0]:
                run_stage(stage, seed)


def _repro_each_variant(workspace: Path) -> None:
    study, params = read_params(workspace / STUDY), read_params(workspace / "params.yaml")
    for values in study["variants"].values():
        assign(params, study.get("shared", {}) | values)
        (workspace / "params.yaml").write_bytes(dump_yaml(params))
        command(workspace, "dvc", "repro", "evaluate")


def command(workspace: Path, *words: str) -> None:
    variables = variables_for(workspace)
    subprocess.run(words, cwd=workspace, env=variables, check=True, capture_output=True)


def variables_for(workspace: Path) -> dict[str, str]:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | {"PATH": path, "HGF_CACHE": f"{workspace}-cache", "HGF_WORKERS": "1"}
