"""Workers run stages. This has their interface, and the workers on this host's cores and GPUs."""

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

from hgf.commands import path_with_our_programs
from hgf.compute.runtime import whole_number

FINISHED = "\0finished "  # Starts a stage's last line, which ends in its exit status
THREADED = ("OMP", "MKL", "OPENBLAS")
Variables = Mapping[str, str | None]  # None unsets one.


class Worker(Protocol):
    """Runs one stage at a time."""

    def start(self, folder: Path, stage: str) -> None:
        """Begin the stage of this name in the workspace `folder`, and return at once."""

    def read_line(self) -> str:
        """Wait for the stage's next line of output. The last one starts with `FINISHED`."""

    def stop(self) -> None:
        """End all of its work. Any thread may call this."""


class LocalWorker:
    """A process on this host. It starts with its first stage, and ends when stopped or forgotten.

    Args:
        variables: Changes to the environment of its stages.
    """

    def __init__(self, variables: Variables) -> None:
        merged = {
            "OMP_WAIT_POLICY": "PASSIVE",  # Stages share the cores, so idle threads must not spin.
            **os.environ,
            "PATH": path_with_our_programs(),
            "PYTHONIOENCODING": "utf-8",
            **variables,
        }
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
                encoding="utf-8",
                errors="replace",
            )
            weakref.finalize(self, _end, self.process)
        print(json.dumps([str(folder), stage]), file=self.process.stdin, flush=True)

    def read_line(self) -> str:
        assert self.process and self.process.stdout
        line = self.process.stdout.readline()
        if line:
            return line
        # The process has died, which is a failure whatever its exit status.
        return f"{FINISHED}{self.process.wait() or 1}"

    def stop(self) -> None:
        if self.process:
            _end(self.process)


def local_workers() -> tuple[list[Worker], int]:
    """This host's workers, and how many devices they share. They take the GPUs in turn."""
    gpus = _count_gpus()
    workers: list[Worker] = []
    for number in range(stages_at_once(gpus)):
        variables = {"HGF_DEVICE": f"cuda:{number % gpus}"} if gpus > 1 else {}
        workers.append(LocalWorker(variables))
    return workers, max(1, gpus)


def stages_at_once(gpus: int = 0) -> int:
    """`HGF_STAGES_AT_ONCE`, or else one stage for each of `gpus`, and at least two."""
    return whole_number("HGF_STAGES_AT_ONCE", default=max(2, gpus), least=1)


def thread_counts() -> Variables:
    """Our thread counts. Another host must use them, since they move the last digits of a sum."""
    return {f"{name}_NUM_THREADS": os.environ.get(f"{name}_NUM_THREADS") for name in THREADED}


def kill_tree(pid: int) -> None:
    """Kill a process and its descendants. Stages need no warning, since they write atomically."""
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
