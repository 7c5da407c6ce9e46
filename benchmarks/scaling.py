"""How each stage's time and memory grow with ten times the dialogues, and with ten times the turns.

Each run has a process of its own, which first runs the stage on a tiny corpus. That leaves out
start-up: imports, and whatever libraries set up on first use.
"""

import contextlib
import gc
import io
import multiprocessing
import os
import runpy
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.finetuning import ENCODER
from benchmarks.made_up_corpus import write_corpus
from benchmarks.timing import seconds
from hgf.components.sources import Source
from hgf.workspace.create import create_workspace
from hgf.workspace.files import TEMPLATE

STAGES = (
    "prepare", "audio", "faces", "visual", "finetune", "text", "graphs", "start", "train",
    "evaluate", "bundle", "report",
)  # fmt: skip
TINY, BASE = (3, 4), (30, 20)  # Dialogues, and turns in each
TENFOLD = {"more": (300, 20), "longer": (30, 200)}
PARAMETERS = {
    "finetune.model": ENCODER,
    "finetune.frozen_layers": -1,
    "finetune.epochs": 1,
    "train.seeds": [0],
    "train.epochs": 3,
}
# Below these, a ratio shows the scheduler and the allocator, not the stage.
FLOORS = {"time": 0.05, "memory": 16e6}
SAMPLE_SECONDS = 0.005


def measure() -> dict[str, float]:
    stages = (Source.of_file("A stage", f"pipeline/{stage}.py", TEMPLATE) for stage in STAGES)
    modules = {module for stage in stages for module in stage.reached()}
    multiprocessing.set_forkserver_preload([__name__, *sorted(m for m in modules if "hgf" in m)])
    with ThreadPoolExecutor(len(TENFOLD)) as lanes:
        growth = {key: ratio for lane in lanes.map(_growth, TENFOLD) for key, ratio in lane.items()}
    return growth | {"ratio": max(growth.values())}


def _growth(way: str) -> dict[str, float]:
    context = multiprocessing.get_context("forkserver")
    growth: dict[str, float] = {}
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as processes,
    ):
        folder = Path(name)
        for size, shape in {"tiny": TINY, "base": BASE, "tenfold": TENFOLD[way]}.items():
            write_corpus(corpus := folder / f"{size}-corpus", *shape)
            create_workspace(folder / size, None, PARAMETERS | {"corpus.root": str(corpus)})
        for stage in STAGES:
            # The small run comes before and after, so that a machine's drift cancels.
            before, tenfold, after = (
                processes.submit(_cost, stage, folder / size, folder / f"cache-{n}").result()
                for n, size in enumerate(["base", "tenfold", "base"])
            )
            for what, cost in tenfold.items():
                growth[f"{way}/{stage}/{what}"] = 2 * cost / (before[what] + after[what])
    return growth


def _cost(stage: str, workspace: Path, cache: Path) -> dict[str, float]:
    os.environ["HGF_WORKERS"] = "1"  # So that all the memory is this process's
    with tempfile.TemporaryDirectory() as empty:
        _run(stage, workspace.with_name("tiny"), Path(empty))
    gc.collect()
    cost = _watch(lambda: _run(stage, workspace, cache))
    return {what: max(value, FLOORS[what]) for what, value in cost.items()}


def _run(stage: str, workspace: Path, cache: Path) -> None:
    os.environ["HGF_CACHE"] = str(cache)
    sys.argv = [stage, "0"]  # The seed, for `train`
    shutil.rmtree(workspace / "outputs" / stage, ignore_errors=True)  # As DVC does
    with contextlib.chdir(workspace), contextlib.redirect_stderr(io.StringIO()):
        runpy.run_module(f"pipeline.{stage}")


def _watch(work: Callable[[], None]) -> dict[str, float]:
    """Its seconds, and the most that it adds to the resident memory."""
    process, done = psutil.Process(), threading.Event()
    resident = [process.memory_info().rss]

    def sample() -> None:
        while not done.wait(SAMPLE_SECONDS):
            resident.append(process.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    took = seconds(work)
    done.set()
    return {"time": took, "memory": max(resident) - resident[0]}
