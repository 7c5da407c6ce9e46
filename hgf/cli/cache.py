"""`hgf cache`."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from rich.filesize import decimal

from hgf.compute.cache import CACHE_PARTS, cache_folder

# HGF_CACHE may name a folder that holds the user's own `audio` or `train`: only ours is touched.
OURS = re.compile(r"[0-9a-f]{64}(\.\w+)?|\.\w+\.partial")
LONGEST_WRITE = 3600  # Seconds


def print_cache() -> None:
    total = 0
    for part, contents in CACHE_PARTS.items():
        files = [file for entry in _entries(part) for file in (entry, *entry.rglob("*"))]
        size = sum(file.stat().st_size for file in files if file.is_file())
        total += size
        print(f"{decimal(size):>10}  {contents}")
    print(f"{decimal(total):>10}  in all, under {cache_folder('audio').parent}")


def clear_cache() -> None:
    """What a running stage is in the middle of writing stays."""
    for entry in (entry for part in CACHE_PARTS for entry in _entries(part)):
        with suppress(FileNotFoundError):
            if not entry.is_dir():
                entry.unlink()
            elif entry.suffix != ".partial" or time.time() - entry.stat().st_mtime > LONGEST_WRITE:
                shutil.rmtree(entry)


def _entries(part: str) -> list[Path]:
    return [entry for entry in cache_folder(part).glob("*") if OURS.fullmatch(entry.name)]
