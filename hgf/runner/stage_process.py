"""A process that runs one DVC stage after another, and imports its libraries only once.

DVC decides whether a stage runs, and records it, as in `dvc repro`. Only the start of a stage's
command differs: it is a fork of this process, and not a new Python.
"""

import gc
import importlib
import inspect
import json
import multiprocessing
import os
import re
import runpy
import sys
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from typing import Any

from dvc.cli import main as dvc_main

from hgf.compute.runtime import environment, own_process
from hgf.runner.workers import FINISHED

OUR_COMMAND = re.compile(r"python -m (pipeline\.\w+)((?: \w+)*)")
LIBRARIES = (
    "av",
    "joblib",
    "pandas",
    "pyarrow.parquet",
    "pydantic.main",
    "rich.progress",
    "scipy.special",
    "torch",
)
MORE_LIBRARIES = {"pipeline.train": ("torch._dynamo", "scipy.optimize")}


def serve() -> None:
    """Run the stages that standard input names, one to a line, as JSON `[folder, stage]`.

    An empty stage only has the libraries imported, so that the first real one starts sooner.
    """
    if sys.platform == "linux":  # Elsewhere a fork is absent, or unsafe after these imports.
        fork_our_stages()
    # Stages get an empty standard input, so that they cannot read the next job.
    jobs = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for line in jobs:
        folder, stage = json.loads(line)
        if not stage:
            _import(LIBRARIES)
            continue
        with chdir(folder):
            # Without --wait-for-lock, a finished stage can fail on a lock that its neighbour holds.
            status = dvc_main(["--wait-for-lock", "repro", "--single-item", stage])
        sys.stderr.flush()
        print(f"\n{FINISHED}{status}", flush=True)


def fork_our_stages() -> bool:
    """Have DVC start hgf's stages as forks of this process, and say whether it will.

    This replaces a private function of DVC's. If that has moved or changed, DVC is left alone:
    it then starts a new Python for each stage, which is slower and gives the same results.
    """
    try:
        from dvc.stage import run
        from dvc.stage.exceptions import StageCmdFailedError

        in_shell = run._run
    except (ImportError, AttributeError):
        return False
    if list(inspect.signature(in_shell).parameters) != ["executable", "cmd", "kwargs"]:
        return False
    run._run = partial(_run_command, in_shell, StageCmdFailedError)
    return True


def _run_command(
    in_shell: Callable[..., None],
    failure: type[Exception],
    executable: str,
    cmd: str,
    **kwargs: Any,
) -> None:
    """Run one of hgf's commands in a fork, and leave any other to DVC's `in_shell`."""
    match = OUR_COMMAND.fullmatch(cmd)
    if not match or "cwd" not in kwargs or "env" not in kwargs:
        in_shell(executable, cmd, **kwargs)
        return
    module = match[1]
    arguments = match[2].split()
    _import(LIBRARIES + MORE_LIBRARIES.get(module, ()))
    process = multiprocessing.get_context("fork").Process(
        target=_as_new_python, args=(module, arguments, kwargs["cwd"], kwargs["env"])
    )
    process.start()
    process.join()
    if process.exitcode:
        raise failure(cmd, process.exitcode)


def _import(libraries: tuple[str, ...]) -> None:
    # Without this variable, a library that counts GPUs on import leaves them unusable in a fork.
    with environment({"PYTORCH_NVML_BASED_CUDA_CHECK": "1"}):
        for name in libraries:
            importlib.import_module(name)


def _as_new_python(module: str, arguments: list[str], folder: str, variables: Any) -> None:
    """In a fork, do what `python -m module arguments` would do in `folder`."""
    gc.freeze()  # A collection would touch, and so copy, all that the libraries hold.
    os.chdir(folder)
    os.environ.update(variables)
    # The stage must run the code that its stamp describes, which may have been edited since.
    for name in [name for name in sys.modules if name.partition(".")[0] == "hgf"]:
        del sys.modules[name]
    sys.path[0] = folder
    sys.argv[1:] = arguments
    importlib.invalidate_caches()
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    own_process()
    serve()
