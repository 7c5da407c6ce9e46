"""Work in progress, kept outside DVC's outputs because DVC deletes those before a rerun.

An entry can be lost or damaged at any time. Whoever finds that makes it again.
"""

import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hgf.data.store import read_arrays, write_arrays
from hgf.errors import UserError

CACHE_PARTS = {
    "audio": "features of each clip",
    "faces": "face crops of each clip",
    "frozen": "the text encoder's frozen layers",
    "finetune": "fine-tuning checkpoints",
    "train": "model checkpoints",
    "recognisers": "speech recognisers, converted for speed",
    "digests": "hashes of large inputs and of hgf's code",
    "face-network": "face network checkpoints",
}
Entry = tuple[dict[str, np.ndarray], dict[str, Any]]


def cache_folder(part: str) -> Path:
    """The folder of one of `CACHE_PARTS`, under `HGF_CACHE`."""
    assert part in CACHE_PARTS, f"`hgf cache` must know of {part}"
    return Path(os.environ.get("HGF_CACHE") or "~/.cache/hgf").expanduser() / part


def entry_path(part: str, key: str) -> Path:
    return cache_folder(part) / f"{key}.safetensors"


def write_entry(path: Path, arrays: Mapping[str, np.ndarray], **facts: Any) -> None:
    """Store `arrays` and JSON `facts` at `path`, with a checksum."""
    write_arrays(path, "cache entry", arrays, **facts, checksum=_checksum(arrays, facts))


def read_entry(path: Path) -> Entry | None:
    """The arrays and facts stored at `path`, or None if the entry is absent or damaged."""
    try:
        arrays, facts = read_arrays(path, "cache entry")
        stored_checksum = facts.pop("checksum")
        return (arrays, facts) if stored_checksum == _checksum(arrays, facts) else None
    except (FileNotFoundError, UserError, ValueError, KeyError, TypeError):
        return None


def _checksum(arrays: Mapping[str, np.ndarray], facts: Mapping[str, Any]) -> int:
    shapes = {name: (array.shape, array.dtype.name) for name, array in arrays.items()}
    checksum = zlib.crc32(json.dumps([shapes, facts], sort_keys=True).encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(np.ravel(arrays[name]).view(np.uint8).data, checksum)
    return checksum
