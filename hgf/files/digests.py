"""The content of the files and folders that a component reads."""

from collections.abc import Iterable
from pathlib import Path

from hgf.data.store import digest
from hgf.files.folders import walk
from hgf.staleness.fingerprints import fingerprints


def files_under(path: Path) -> list[Path]:
    """The file itself, or every file in the folder that is not hidden."""
    if not path.is_dir():
        return [path]
    return [folder / name for folder, names in walk(path) for name in names]


def digest_of_paths(paths: Iterable[Path]) -> str:
    """One digest for the content of these files and folders, wherever they lie."""
    digests = []
    for path in paths:
        folder = path if path.is_dir() else path.parent
        names = [file.relative_to(folder).as_posix() for file in files_under(path)]
        digests.append(digest(fingerprints(folder, names)))
    return digest(sorted(digests))
