"""What every pipeline stage does around its own work."""

import compileall
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hgf.components.settings import read_params
from hgf.data.store import read_json, write_json
from hgf.errors import UserError, plain_errors
from hgf.staleness.outlines import keep_outlines
from hgf.staleness.sources import PACKAGE
from hgf.workspace import paths
from hgf.workspace.parameters import check
from hgf.workspace.stamps import STAGES, stamp_of
from hgf.workspace.watching import watch

STARTED = time.time()


@contextmanager
def stage(name: str) -> Iterator[dict[str, Any]]:
    """Yield the parameters. Fail if anything that the stage reads changes while it runs.

    DVC hashes after the run, so it would file the old result under the new inputs.
    """
    with plain_errors():
        params = read_params(paths.PARAMS)
        stamp = stamp_of(name, params)
        _write_stamp(name, stamp.content)  # The inputs may have changed since `stamps` ran.
        yield params
        now = read_params(paths.PARAMS)
        changed = _changed_keys(name, params, now) if now != params else []
        if changed or stamp_of(name, now).content != stamp.content:
            _refuse(changed or _touched(stamp.files) or ["Its code, settings or data"])


def write_stamps() -> None:
    """Check every parameter, and bring each stage's stamp up to date."""
    with plain_errors():
        if not sys.dont_write_bytecode:  # DVC hashes the package's folder, bytecode and all.
            compileall.compile_dir(PACKAGE, quiet=2)
        params = read_params(paths.PARAMS)
        check(params)
        stamps = {name: stamp_of(name, params) for name in STAGES}
        keep_outlines()
        files = set()
        for name, stamp in stamps.items():
            _write_stamp(name, stamp.content)
            files.update(stamp.files)
        root = Path(params["corpus"]["root"])
        watch(files, root)
        if changed := _touched([*files, *root.glob("*"), paths.PARAMS]):
            _refuse(changed)


def _write_stamp(name: str, content: dict[str, Any]) -> None:
    path = paths.stamp(name)
    if not path.exists() or read_json(path) != content:
        write_json(path, content)


def _changed_keys(name: str, before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    """Those that differ, of the sections and keys that dvc.yaml lists for the stage."""
    declared = read_params(paths.PIPELINE)["stages"][name]
    changed = []
    for key in declared.get("do", declared).get("params", ()):
        if _value(before, key) != _value(now, key):
            changed.append(f"'{key}' in {paths.PARAMS}")
    return changed


def _value(params: dict[str, Any], key: str) -> Any:
    section, _, name = key.partition(".")
    values = params.get(section) or {}
    return values.get(name) if name else values


def _touched(files: list[Path]) -> list[str]:
    """Those that were written to after this process began."""
    present = (file for file in files if os.path.isfile(file))  # noqa: PTH113
    return [str(file) for file in present if STARTED < file.stat().st_mtime <= time.time()]


def _refuse(changed: list[str]) -> None:
    raise UserError(f"{', '.join(changed[:3])} changed while this stage ran. Run it again.")
