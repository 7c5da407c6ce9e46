"""A process that runs one DVC stage after another, and imports its libraries only once.

DVC decides whether a stage runs, and records it, as in `dvc repro`. Only the start of a stage's
command differs: it is a fork of this process, and not a new Python.
"""

import gc
import importlib
import json
import multiprocessing
import os
import re
import runpy
import sys
from contextlib import chdir
from typing import Any

import dvc.stage.run
from dvc.cli import main as dvc_main
from dvc.stage.exceptions import StageCmdFailedError

from hgf.compute.runtime import environment, own_process
from hgf.runner.workers import FINISHED

OURS = re.compile(r"python -m (pipeline\.\w+)((?: \w+)*)")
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
in_shell = dvc.stage.run._run


def serve() -> None:
    """Each line of input is a folder and a stage. With no stage, it only gets ready for one."""
    if sys.platform == "linux":  # Elsewhere a fork is absent, or unsafe after these imports.
        dvc.stage.run._run = _run
    jobs = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for folder, stage in map(json.loads, jobs):
        if not stage:
            _import(LIBRARIES)
            continue
        with chdir(folder):
            # Without --wait-for-lock, a finished stage can fail on a lock that its neighbour holds.
            status = dvc_main(["--wait-for-lock", "repro", "--single-item", stage])
        sys.stderr.flush()
        print(f"\n{FINISHED}{status}", flush=True)


def _run(executable: str, command: str, **options: Any) -> None:
    if not (match := OURS.fullmatch(command)):
        in_shell(executable, command, **options)
        return
    module, arguments = match[1], match[2].split()
    _import((*LIBRARIES, *MORE_LIBRARIES.get(module, ())))
    process = multiprocessing.get_context("fork").Process(
        target=_as_new_python, args=(module, arguments, options["cwd"], options["env"])
    )
    process.start()
    process.join()
    if process.exitcode:
        raise StageCmdFailedError(command, process.exitcode)


def _import(libraries: tuple[str, ...]) -> None:
    # Or a library that asks for GPUs as it is imported would leave them unusable in a fork.
    with environment({"PYTORCH_NVML_BASED_CUDA_CHECK": "1"}):
        for name in libraries:
            importlib.import_module(name)


def _as_new_python(module: str, arguments: list[str], folder: str, variables: Any) -> None:
    gc.freeze()  # A collection would touch, and so copy, all that the libraries hold.
    os.chdir(folder)
    os.environ.update(variables)
    # The stage must run the code that its stamp describes, which may have been edited since.
    for name in [name for name in sys.modules if name.partition(".")[0] == "hgf"]:
        del sys.modules[name]
    sys.path[0], sys.argv[1:] = folder, arguments
    importlib.invalidate_caches()
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    own_process()
    serve()
