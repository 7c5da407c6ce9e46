"""How time and memory grow with ten times the dialogues, the turns, or the minutes of speech.

Each run has a process of its own, which first does the same on a tiny input. That leaves out
start-up: imports, and whatever libraries set up on first use.
"""

import contextlib
import gc
import io
import multiprocessing
import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.finetuning import ENCODER
from benchmarks.made_up_corpus import write_corpus
from benchmarks.timing import seconds
from benchmarks.workflows import run_stage
from hgf.cli.main import app
from hgf.data.schema import Clip
from hgf.media.arrays import write_recording
from hgf.media.mixing import RATE
from hgf.media.sound import read_sounds
from hgf.staleness.sources import Source
from hgf.workspace.create import create_workspace
from hgf.workspace.files import TEMPLATE
from hgf.workspace.stamps import STAGES

COMMANDS = {
    "audit": "audit table {0}-corpus",
    "predict": "predict --model bundle --transcript {0}-corpus/utterances.csv -o rows.csv",
    "recognition": "predict {0}/talk.wav --whisper openai/whisper-tiny -o rows.csv",
}
MINUTES = {"tiny": 0.2, "base": 1, "tenfold": 10}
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


def measure(data: Path) -> dict[str, float]:
    stages = (Source.of_file("A stage", f"pipeline/{stage}.py", TEMPLATE) for stage in STAGES)
    modules = {module for stage in stages for module in stage.reached()}
    multiprocessing.set_forkserver_preload([__name__, *sorted(m for m in modules if "hgf" in m)])
    with ThreadPoolExecutor(len(TENFOLD)) as lanes:
        each = [*lanes.map(_of_corpus, TENFOLD), _of_speech(data)]
    growth = {key: ratio for lane in each for key, ratio in lane.items()}
    return growth | {"ratio": max(growth.values())}


def _of_corpus(way: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        for size, shape in {"tiny": TINY, "base": BASE, "tenfold": TENFOLD[way]}.items():
            write_corpus(corpus := Path(name, f"{size}-corpus"), *shape)
            create_workspace(Path(name, size), None, PARAMETERS | {"corpus.root": str(corpus)})
        return _growth(way, [*STAGES, "audit", "predict"], Path(name))


def _of_speech(data: Path) -> dict[str, float]:
    """Half a minute of a real meeting, over and over."""
    [sound] = read_sounds(data / "ami", [Clip("dev00.flac")])
    with tempfile.TemporaryDirectory() as name:
        for size, minutes in MINUTES.items():
            (folder := Path(name, size)).mkdir()
            talk = np.resize(sound, round(60 * minutes * RATE))
            write_recording((talk, RATE), folder).rename(folder / "talk.wav")
        return _growth("minutes", ["recognition"], Path(name))


def _growth(way: str, jobs: list[str], folder: Path) -> dict[str, float]:
    context = multiprocessing.get_context("forkserver")
    growth: dict[str, float] = {}
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as processes:
        for job in jobs:
            # The small run comes before and after, so that a machine's drift cancels.
            before, tenfold, after = (
                processes.submit(_cost, job, folder / size, folder / f"cache-{n}").result()
                for n, size in enumerate(["base", "tenfold", "base"])
            )
            for what, cost in tenfold.items():
                growth[f"{way}/{job}/{what}"] = 2 * cost / (before[what] + after[what])
    return growth


def _cost(job: str, workspace: Path, cache: Path) -> dict[str, float]:
    # One worker, so that all the memory is this process's
    os.environ.update(HGF_WORKERS="1", HGF_CACHE=str(cache))
    _run(job, workspace.with_name("tiny"))
    gc.collect()
    cost = _watch(lambda: _run(job, workspace))
    return {what: max(value, FLOORS[what]) for what, value in cost.items()}


def _run(job: str, workspace: Path) -> None:
    with contextlib.chdir(workspace), contextlib.redirect_stdout(io.StringIO()):
        if job in STAGES:
            shutil.rmtree(workspace / "outputs" / job, ignore_errors=True)  # As DVC does
            run_stage(job)
        else:
            with contextlib.redirect_stderr(io.StringIO()):
                app(COMMANDS[job].format(f"../{workspace.name}").split(), standalone_mode=False)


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
