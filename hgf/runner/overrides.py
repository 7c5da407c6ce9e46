"""Run with other parameters, and leave the workspace as it is."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hgf.components.settings import read_params
from hgf.data.store import digest, file_digest, write_text
from hgf.errors import UserError
from hgf.workspace.files import dump_yaml
from hgf.workspace.parameters import PATHS, assign, each_path, parse_assignments
from hgf.workspace.stamps import FOLDER as STAMPS

Overrides = str | list[str] | Mapping[str, Any]
UNSHARED = {".git", ".dvc", ".prefect", "runs", "outputs", "reports", "bundle", "dvc.lock"}
COPIED = ("dvc.yaml", ".dvcignore")


@contextmanager
def workspace_for(workspace: Path, overrides: Overrides) -> Iterator[Path]:
    """Hold the workspace for one run, and give the folder in which that run's stages go."""
    values = parse_overrides(overrides)
    with holding(workspace):
        yield side_workspace(workspace, values) if values else workspace


@contextmanager
def holding(workspace: Path) -> Iterator[None]:
    try:
        held = FileLock(workspace / ".dvc/tmp/flow.lock").acquire(timeout=0)
    except Timeout as error:
        raise UserError(
            f"Another flow run or study is at work in {workspace}. Wait for it."
        ) from error
    with held:
        yield


def parse_overrides(overrides: Overrides) -> dict[str, Any]:
    if isinstance(overrides, str):
        overrides = (
            re.split(r"[\s,;]+(?=\w+\.\w+=)", overrides.strip()) if overrides.strip() else []
        )
    elif isinstance(overrides, Mapping):
        overrides = [
            f"{key}={value if isinstance(value, str) else json.dumps(value)}"
            for key, value in overrides.items()
        ]
    return parse_assignments(overrides)


def side_workspace(
    workspace: Path, values: Mapping[str, Any], params: dict[str, Any] | None = None
) -> Path:
    """A folder under runs/ with its own parameters and outputs, and links to all else.

    Paths in it read as they do in the workspace, so DVC finds finished stages in the shared cache.
    `dvc exp run --temp` would need a commit, and would not see ignored data or untracked code.
    """
    from dvc.repo import Repo

    params = deepcopy(params) if params else read_params(workspace / "params.yaml")
    assign(params, values)

    def anchored(path: str) -> str:
        return (workspace / path).resolve().as_posix() if path.startswith("..") else path

    for section, name in (key.split(".") for key in PATHS):
        if value := (params.get(section) or {}).get(name):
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
        if not (folder / name).is_file() or file_digest(folder / name) != file_digest(
            workspace / name
        ):
            shutil.copyfile(workspace / name, folder / name)
            # `stamps` may have marked this folder's dvc.yaml to run it always. It must look again.
            shutil.rmtree(folder / STAMPS, ignore_errors=True)
    for entry in workspace.iterdir():
        link = folder / entry.name
        if entry.name not in UNSHARED and not (link.exists() or link.is_symlink()):
            link.symlink_to(Path("../..", entry.name))
    return folder
