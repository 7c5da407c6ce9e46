"""The files that hgf puts in a workspace."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from hgf.staleness.sources import PACKAGE

# A wheel carries the workspace files inside the package; a checkout has them beside it.
TEMPLATE = PACKAGE / "workspace_files" if (PACKAGE / "workspace_files").is_dir() else PACKAGE.parent
DEMO = "examples/demo/corpus"
YOURS = ("plugins/__init__.py", "card.md")  # Written once, for the user to add to
IGNORED = {
    ".dvcignore": "__pycache__/\n.prefect/\n/runs/\n/.venv/\n",
    ".gitignore": "__pycache__/\n/outputs/\n/reports/\n/bundle/\n/runs/\n/.prefect/\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
}


def template_files(*names: str) -> dict[str, bytes]:
    """The named files, and the files in the named folders, by their path in a workspace."""
    files = {}
    for name in names:
        for path in sorted([TEMPLATE / name, *(TEMPLATE / name).rglob("*")]):
            if path.is_file() and "__pycache__" not in path.parts:
                files[path.relative_to(TEMPLATE).as_posix()] = path.read_bytes()
    return files


def pipeline_files(earlier: Any = None, outside: Iterable[Path] = ()) -> dict[str, bytes]:
    """The files that must match the installed hgf.

    Args:
        earlier: The workspace's dvc.yaml, if it has one. What the user added to it stays.
        outside: Files and folders to tell DVC of, so that `stamps` need not look on every run.
    """
    ours = load_yaml(TEMPLATE / "dvc.yaml")
    ours["vars"][0]["code"] = PACKAGE.as_posix()
    earlier_stages = (earlier or {}).get("stages", {})
    watched = set(outside)
    for name in ours["stages"]:
        watched.update(map(Path, earlier_stages.get(name, {}).get("deps", ())))
    watched = {path for path in watched if path.is_absolute() and path.exists()}
    stamps = ours["stages"]["stamps"]
    stamps["deps"] += sorted(
        path.as_posix() for path in watched if watched.isdisjoint(path.parents)
    )
    stamps["always_changed"] = earlier_stages.get("stamps", stamps).get("always_changed", False)
    _keep_additions(ours, earlier or {})
    return template_files("pipeline", "flows") | {
        "dvc.yaml": dump_yaml(ours),
        "Makefile": Path(__file__).with_name("Makefile").read_bytes(),
    }


def _keep_additions(ours: Any, earlier: Any) -> None:
    """Copy the user's own stages, variables and other keys from an earlier dvc.yaml."""
    for key, theirs in earlier.items():
        if key == "stages":
            for name, stage in theirs.items():
                ours[key].setdefault(name, stage)
        elif key == "vars":
            for entry in theirs:
                if isinstance(entry, dict):
                    entry = {name: value for name, value in entry.items() if name != "code"}
                if entry:
                    ours[key].append(entry)
        else:
            ours[key] = theirs


def load_yaml(path: Path) -> Any:
    """Read a file with its comments and layout, so that `dump_yaml` can write it back."""
    return YAML().load(path)


def dump_yaml(value: Any) -> bytes:
    yaml = YAML()
    buffer = io.BytesIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 4096
    yaml.dump(value, buffer)
    return buffer.getvalue()
