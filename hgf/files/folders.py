"""Walk a corpus, however its archives were unpacked."""

import os
from collections.abc import Iterator
from pathlib import Path


def walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its files' names, in order, without hidden ones such as `._` stubs."""
    seen = set()
    for name, subfolders, names in os.walk(root, followlinks=True):
        folder = Path(name)
        if folder.resolve() in seen:  # A link back to a parent
            subfolders.clear()
            continue
        seen.add(folder.resolve())
        subfolders[:] = sorted(sub for sub in subfolders if not sub.startswith("."))
        yield folder, sorted(name for name in names if not name.startswith("."))
