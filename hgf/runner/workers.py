"""What runs a stage, and the workers on this host's cores and GPUs."""

import json
import os
import shutil
import subprocess
import sys
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import psutil

from hgf.compute.runtime import whole_number

FINISHED = "\0finished "  # Starts a stage's last line, which ends in its exit status
THREADED = ("OMP", "MKL", "OPENBLAS")
Variables = Mapping[str, str | None]  # None unsets one.


class Worker(Protocol):
    """Runs one stage at a time."""

    def start(self, folder: Path, stage: str) -> None: ...

    def read_line(self) -> str:
        """The stage's next line of output. It waits for one."""

    def stop(self) -> None:
        """End all of its work. Any thread may call this."""


class LocalWorker:
    """Its process starts with its first stage, and ends when it is stopped or forgotten."""

    def __init__(self, variables: Variables) -> None:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        # Stages share the cores, so their idle threads must sleep, not spin.
        merged = {"OMP_WAIT_POLICY": "PASSIVE", **os.environ, "PATH": path, **variables}
        self.variables = {name: value for name, value in merged.items() if value is not None}
        self.process: subprocess.Popen[str] | None = None

    @property
    def pid(self) -> int | None:
        return self.process.pid if self.process else None

    def start(self, folder: Path, stage: str) -> None:
        if not self.process or self.process.poll() is not None:
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-m", "hgf.runner.stage_process"],
                cwd=folder,
                env=self.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
            weakref.finalize(self, _end, self.process)
        print(json.dumps([str(folder), stage]), file=self.process.stdin, flush=True)

    def read_line(self) -> str:
        assert self.process and self.process.stdout
        return self.process.stdout.readline() or f"{FINISHED}{self.process.wait() or 1}"

    def stop(self) -> None:
        if self.process:
            _end(self.process)


def local_workers() -> tuple[list[Worker], int]:
    """The workers, which take the GPUs in turn, and how many devices they have between them."""
    gpus = _count_gpus()
    count = stages_at_once(gpus)
    places = [{"HGF_DEVICE": f"cuda:{n % gpus}"} if gpus > 1 else {} for n in range(count)]
    return [LocalWorker(place) for place in places], max(1, gpus)


def stages_at_once(gpus: int = 0) -> int:
    return whole_number("HGF_STAGES_AT_ONCE", default=max(2, gpus), least=1)


def thread_counts() -> Variables:
    """Another host must use ours, since the number of threads moves the last digits of a sum."""
    return {f"{name}_NUM_THREADS": os.environ.get(f"{name}_NUM_THREADS") for name in THREADED}


def kill_tree(pid: int) -> None:
    """Stages need no warning: their writes are atomic, and they resume."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        process.suspend()  # So that it starts no child that we would miss
        for child in process.children():
            kill_tree(child.pid)
        process.kill()


def _end(process: "subprocess.Popen[str]") -> None:
    if process.poll() is None:
        kill_tree(process.pid)
        process.wait()


def _count_gpus() -> int:
    if os.environ.get("HGF_DEVICE", "cuda") != "cuda" or not shutil.which("nvidia-smi"):
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0
