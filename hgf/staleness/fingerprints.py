"""The content of files, as digests. A file is read again only once it has been touched."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hgf.compute.cache import entry_path, read_entry, write_entry
from hgf.compute.progress import progress
from hgf.data.store import digest, file_digest
from hgf.errors import UserError

WORTH_KEEPING = 2**24  # Fewer bytes than this are as quick to read again.


def fingerprints(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Each file's digest, or "" if it is absent. Names are absolute, or start at `folder`."""
    entry = entry_path("digests", digest(str(folder.resolve())))
    known = (read_entry(entry) or ({}, {}))[1]
    found = {}
    fresh = {}
    size = 0
    for name in progress(sorted(set(names)), "Hashing files"):
        if not os.path.isfile(folder / name):  # noqa: PTH113 (Path.is_file raises on a long name)
            found[name] = ""
            continue
        now = (folder / name).stat()
        state = digest(now.st_dev, now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns)
        if state not in known:
            size += now.st_size
        found[name] = fresh[state] = known.get(state) or file_digest(folder / name)
    if size >= WORTH_KEEPING:
        with suppress(UserError):  # Predicting must work where nothing can be written.
            write_entry(entry, {}, **known | fresh)
    return found
