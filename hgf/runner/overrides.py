"""Run with other parameters, and leave the workspace as it is."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hgf.components.settings import read_params
from hgf.data.store import digest, file_digest, write_text
from hgf.errors import UserError
from hgf.workspace.files import dump_yaml
from hgf.workspace.parameters import PATHS, assign, each_path, parse_assignments
from hgf.workspace.paths import STAMPS

Overrides = str | list[str] | Mapping[str, Any]
UNSHARED = {".git", ".dvc", ".prefect", "runs", "outputs", "reports", "bundle", "dvc.lock"}
COPIED = ("dvc.yaml", ".dvcignore")
BETWEEN_OVERRIDES = re.compile(r"[\s,;]+(?=\w+\.\w+=)")


@contextmanager
def workspace_for(workspace: Path, overrides: Overrides) -> Iterator[Path]:
    """Hold `workspace` for one run, and give the folder in which that run's stages go.

    That is the workspace itself, or a side workspace if there are `overrides`.
    """
    values = parse_overrides(overrides)
    with holding(workspace):
        yield side_workspace(workspace, values) if values else workspace


@contextmanager
def holding(workspace: Path) -> Iterator[None]:
    """Keep other flow runs and studies out of `workspace` while the block runs."""
    try:
        held = FileLock(workspace / ".dvc/tmp/flow.lock").acquire(timeout=0)
    except Timeout as error:
        raise UserError(
            f"Another flow run or study is at work in {workspace}. Wait for it."
        ) from error
    with held:
        yield


def parse_overrides(overrides: Overrides) -> dict[str, Any]:
    """Values by dotted key, from a mapping or from `KEY=VALUE` pairs in a string or a list."""
    if isinstance(overrides, str):
        text = overrides.strip()
        return parse_assignments(BETWEEN_OVERRIDES.split(text) if text else [])
    if isinstance(overrides, Mapping):
        pairs = []
        for key, value in overrides.items():
            pairs.append(f"{key}={value if isinstance(value, str) else json.dumps(value)}")
        return parse_assignments(pairs)
    return parse_assignments(overrides)


def side_workspace(
    workspace: Path, values: Mapping[str, Any], params: dict[str, Any] | None = None
) -> Path:
    """Make a folder under runs/ with its own parameters and outputs, and links to all else.

    Paths in it read as they do in the workspace, so DVC finds finished stages in the shared cache.
    `dvc exp run --temp` would need a commit, and would not see ignored data or untracked code.

    Args:
        workspace: The workspace whose code, data and cache are shared.
        values: The parameters that differ, by dotted key.
        params: The parameters to start from. By default, the workspace's params.yaml.
    """
    from dvc.repo import Repo

    params = deepcopy(params) if params else read_params(workspace / "params.yaml")
    assign(params, values)

    def anchored(path: str) -> str:
        """A path that leads out of the workspace would end elsewhere from the run's folder."""
        return (workspace / path).resolve().as_posix() if path.startswith("..") else path

    for key in PATHS:
        section, name = key.split(".")
        value = (params.get(section) or {}).get(name)
        if value:
            params[section][name] = each_path(value, anchored)
    folder = workspace / "runs" / digest(params)[:12]
    with Repo(str(workspace)) as repo:
        cache = repo.cache.local_cache_dir
    write_text(
        folder / ".dvc/config",
        "[core]\nno_scm = true\nanalytics = false\ncheck_update = false\n"
        f'[cache]\ndir = "{cache}"\ntype = "reflink,hardlink,copy"\n',
    )
    write_text(folder / "params.yaml", dump_yaml(params).decode())
    for name in COPIED:
        copy = folder / name
        if not copy.is_file() or file_digest(copy) != file_digest(workspace / name):
            shutil.copyfile(workspace / name, copy)
            # `stamps` may have marked this folder's dvc.yaml to run it always. It must look again.
            shutil.rmtree(folder / STAMPS, ignore_errors=True)
    for entry in workspace.iterdir():
        if entry.name not in (*UNSHARED, *COPIED, "params.yaml"):
            _link(entry, folder / entry.name)
    return folder


def _link(entry: Path, link: Path) -> None:
    """Make a file or folder of the workspace appear at `link`, in a run's folder."""
    if sys.platform != "win32":
        if not os.path.lexists(link):
            link.symlink_to(Path("../..", entry.name))
    # Windows keeps symbolic links for administrators. The links that anyone may make do not
    # follow a moved workspace or a replaced file, so they are renewed for each run.
    elif entry.is_dir():
        import _winapi

        with suppress(OSError):
            link.rmdir()  # This removes a junction, and never what it points to.
        if not os.path.lexists(link):
            _winapi.CreateJunction(str(entry.absolute()), str(link))
    elif not (link.exists() and link.samefile(entry)):
        link.unlink(missing_ok=True)
        link.hardlink_to(entry)
