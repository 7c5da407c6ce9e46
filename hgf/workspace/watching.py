"""Keep the `stamps` stage running whenever one of its stamps might change."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hgf.compute.progress import note
from hgf.data.store import write_text
from hgf.files.folders import walk
from hgf.staleness.sources import is_plugin
from hgf.workspace.files import dump_yaml, load_yaml

PIPELINE = Path("dvc.yaml")


def watch(files: Iterable[Path], corpus: Mapping[str, Any]) -> None:
    """DVC sees the stage's deps. If anything lies beyond those, the stage looks on every run."""
    pipeline, root = load_yaml(PIPELINE), Path(corpus["root"])
    stage = pipeline["stages"]["stamps"]
    places = {"${code}": pipeline["vars"][0]["code"], "${corpus.root}": root}
    deps = [Path(places.get(dep, dep)).absolute() for dep in stage["deps"]]
    deps = [dep for dep in deps if not dep.is_relative_to(Path(".venv").absolute())]  # Ignored
    files = {file.absolute() for file in files} - set(deps)
    folders = {file.parent for file in files} | {folder.absolute() for folder, _ in walk(root)}
    unseen = not all(_is_seen(folder, deps) for folder in folders)
    # Nothing says where a user's reader looks.
    unseen |= any(is_plugin(part["kind"]) for part in (corpus, *corpus.get("parts", ())))
    if unseen != stage.get("always_changed", False):
        stage["always_changed"] = unseen
        write_text(PIPELINE, dump_yaml(pipeline).decode())
        if unseen:
            note("Stages read files that DVC cannot see, so `stamps` will check them on every run.")


def _is_seen(folder: Path, deps: list[Path]) -> bool:
    """DVC follows no link to a folder, and one that is absent may come back as a link."""
    return folder.is_dir() and any(
        folder.is_relative_to(dep) and folder.resolve() == dep.resolve() / folder.relative_to(dep)
        for dep in deps
    )
