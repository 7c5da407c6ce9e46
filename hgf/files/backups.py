"""A copy of a file that is about to be replaced."""

import filecmp
import shutil
from pathlib import Path


def keep_backup(path: Path) -> Path:
    """Copy `path` to the first free NAME.old1, NAME.old2…, unless one of those equals it."""
    number = 1
    while True:
        backup = path.with_name(f"{path.name}.old{number}")
        if not backup.is_symlink():
            if not backup.exists():
                shutil.copy2(path, backup)
                return backup
            if filecmp.cmp(path, backup, shallow=False):
                return backup
        number += 1
