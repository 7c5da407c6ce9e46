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
    paths = [path for name in names for path in (TEMPLATE / name, *(TEMPLATE / name).rglob("*"))]
    return {
        path.relative_to(TEMPLATE).as_posix(): path.read_bytes()
        for path in sorted(paths)
        if path.is_file() and "__pycache__" not in path.parts
    }


def pipeline_files(earlier: Any = None, outside: Iterable[Path] = ()) -> dict[str, bytes]:
    """What must match the installed hgf. What the user added to an `earlier` dvc.yaml stays.

    DVC is told of the `outside` files and folders, so that `stamps` need not look on every run.
    """
    ours = load_yaml(TEMPLATE / "dvc.yaml")
    ours["vars"][0]["code"] = PACKAGE.as_posix()
    stages = (earlier or {}).get("stages", {})
    listed = (dep for n in ours["stages"] for dep in stages.get(n, {}).get("deps", ()))
    paths = {
        path for path in (*outside, *map(Path, listed)) if path.is_absolute() and path.exists()
    }
    deps = (path.as_posix() for path in paths if paths.isdisjoint(path.parents))
    stamps = ours["stages"]["stamps"]
    stamps["deps"] += sorted(deps)
    stamps["always_changed"] = stages.get("stamps", stamps).get("always_changed", False)
    for key, theirs in (earlier or {}).items():
        if key == "stages":
            ours[key].update(
                {name: stage for name, stage in theirs.items() if name not in ours[key]}
            )
        elif key == "vars":
            own = [
                {k: v[k] for k in v if k != "code"} if isinstance(v, dict) else v for v in theirs
            ]
            ours[key] += filter(None, own)
        else:
            ours[key] = theirs
    return template_files("pipeline", "flows") | {
        "dvc.yaml": dump_yaml(ours),
        "Makefile": Path(__file__).with_name("Makefile").read_bytes(),
    }


def load_yaml(path: Path) -> Any:
    """With its comments and layout, to be written again."""
    return YAML().load(path)


def dump_yaml(value: Any) -> bytes:
    yaml, buffer = YAML(), io.BytesIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 4096
    yaml.dump(value, buffer)
    return buffer.getvalue()
