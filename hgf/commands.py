"""Commands that hgf prints for a user to type, which must work in that user's shell."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path


def quote(argument: object) -> str:
    """`argument` as one word of a command. Windows's cmd knows only double quotes."""
    text = str(argument)
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w.:/\\-]+", text):
        return text
    # A backslash before a quote would escape it.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""')
    return f'"{escaped}"'


def in_folder(folder: Path, command: str) -> list[str]:
    """The lines that go to `folder` and run `command` there."""
    if sys.platform == "win32":  # cmd's `cd` stays on its drive, and PowerShell 5 has no `&&`.
        return [f"pushd {quote(folder)}", command]
    return [f"cd {quote(folder)} && {command}"]


def program(name: str) -> str:
    """What to type to run this environment's `hgf`, `pip` or `prefect`.

    Under pipx or `uv tool`, PATH has `hgf` and none of the programs that come with it.
    """
    return name if _is_on_path(name) else f"{quote(sys.executable)} -m {name}"


def dvc(arguments: str) -> str:
    """What to type to run DVC with these `arguments`. Its stages need our `python` on PATH too."""
    if _is_on_path("dvc") and _is_on_path("python"):
        return f"dvc {arguments}"
    return f"{program('hgf')} dvc {arguments}"


def path_with_our_programs() -> str:
    """PATH, led by this environment's `python` and `dvc`."""
    return os.pathsep.join([*map(str, _our_folders()), os.environ.get("PATH") or os.defpath])


def _our_folders() -> list[Path]:
    return [Path(sys.executable).parent, Path(sysconfig.get_path("scripts"))]


def _is_on_path(name: str) -> bool:
    """Whether typing `name` runs this environment's program, and not another's."""
    found = shutil.which(name)
    if not found:
        return False
    if name == "hgf":  # pipx and uv put a link to it on PATH, or on Windows a copy.
        return sys.platform == "win32" or Path(found).resolve().parent in _resolved_folders()
    return Path(found).parent.resolve() in _resolved_folders()


def _resolved_folders() -> list[Path]:
    return [folder.resolve() for folder in _our_folders()]
