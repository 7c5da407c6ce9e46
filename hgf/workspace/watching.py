"""Keep the `stamps` stage running whenever one of its stamps might change."""

from collections.abc import Collection
from pathlib import Path

from hgf.compute.progress import note
from hgf.corpora.corpus import ANYWHERE
from hgf.data.store import write_text
from hgf.files.folders import walk
from hgf.workspace.files import dump_yaml, load_yaml
from hgf.workspace.paths import PIPELINE


def watch(files: Collection[Path], root: Path) -> None:
    """Make the stage run every time, if DVC cannot see all these files and the corpus at `root`."""
    pipeline = load_yaml(PIPELINE)
    stage = pipeline["stages"]["stamps"]
    places = {"${code}": pipeline["vars"][0]["code"], "${corpus.root}": root}
    deps = [Path(places.get(dep, dep)).absolute() for dep in stage["deps"]]
    deps = [dep for dep in deps if not dep.is_relative_to(Path(".venv").absolute())]  # Ignored
    unlisted = {file.absolute() for file in files} - set(deps)
    folders = {file.parent for file in unlisted} | {folder.absolute() for folder, _ in walk(root)}
    unseen = ANYWHERE in files or not all(_is_seen(folder, deps) for folder in folders)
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
