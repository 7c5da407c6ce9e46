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
from hgf.workspace.stamps import FOLDER, STAGES, stamp_of

PARAMS = Path("params.yaml")
STARTED = time.time()
# The sections that dvc.yaml lists for each stage. The stamps hold the rest.
SECTIONS = {"prepare": ["corpus"], "train": ["model"], "evaluate": ["train"], "bundle": ["train"]}


@contextmanager
def stage(name: str) -> Iterator[dict[str, Any]]:
    """Yield the parameters. Fail if anything that the stage reads changes while it runs.

    DVC hashes after the run, so it would file the old result under the new inputs.
    """
    with plain_errors():
        params = read_params(PARAMS)
        stamp = stamp_of(name, params)
        _write_stamp(name, stamp.content)  # The inputs may have changed since `stamps` ran.
        yield params
        now = read_params(PARAMS)
        sections = SECTIONS.get(name, [name])
        changed = [f"'{key}' in {PARAMS}" for key in sections if now.get(key) != params.get(key)]
        if changed or stamp_of(name, now).content != stamp.content:
            _refuse(changed or _touched(stamp.files) or ["Its code, settings or data"])


def write_stamps() -> None:
    """Check every parameter, and bring each stage's stamp up to date."""
    from hgf.workspace.parameters import check
    from hgf.workspace.watching import watch

    with plain_errors():
        if not sys.dont_write_bytecode:  # DVC hashes the package's folder, bytecode and all.
            compileall.compile_dir(PACKAGE, quiet=2)
        check(params := read_params(PARAMS))
        stamps = {name: stamp_of(name, params) for name in STAGES}
        keep_outlines()
        for name, stamp in stamps.items():
            _write_stamp(name, stamp.content)
        files = {file for stamp in stamps.values() for file in stamp.files}
        watch(files, params["corpus"])
        tables = Path(params["corpus"]["root"]).glob("*")
        if changed := _touched([*files, *tables, PARAMS]):
            _refuse(changed)


def stamp_content(name: str) -> dict[str, Any]:
    return dict(read_json(FOLDER / f"{name}.json"))


def _write_stamp(name: str, content: dict[str, Any]) -> None:
    if not (FOLDER / f"{name}.json").exists() or stamp_content(name) != content:
        write_json(FOLDER / f"{name}.json", content)


def _touched(files: list[Path]) -> list[str]:
    present = (file for file in files if os.path.isfile(file))  # noqa: PTH113
    return [str(file) for file in present if STARTED < file.stat().st_mtime <= time.time()]


def _refuse(changed: list[str]) -> None:
    raise UserError(f"{', '.join(changed[:3])} changed while this stage ran. Run it again.")
