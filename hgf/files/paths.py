"""Where files are, in relation to each other."""

import os
from collections.abc import Sequence
from pathlib import Path

from hgf.errors import UserError


def whole(path: Path) -> Path:
    """The absolute path, with links left as they are."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def is_within(folder: Path | None, path: Path) -> bool:
    """Whether `path` is in `folder` once links are followed. With no folder, any path is."""
    return folder is None or Path(os.path.realpath(path)).is_relative_to(folder.resolve())


def shared_folder(given: Sequence[Path]) -> Path:
    """The deepest folder that holds all of these files and folders."""
    folders = [whole(path if path.is_dir() else path.parent) for path in given]
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:
        raise UserError("The inputs are on several drives. Give those of one at a time.") from None


def way_between(folder: Path, target: Path) -> str:
    """The path that leads from one absolute path to another, with forward slashes."""
    if folder.drive != target.drive:  # On Windows, no relative path joins two drives.
        return target.as_posix()
    return Path(os.path.relpath(target, folder)).as_posix()
