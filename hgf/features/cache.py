"""The cache that an extractor is handed for a corpus. For a new recording it is handed none."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hgf.compute.cache import Entry, entry_path, read_entry, write_entry


class Cache:
    """Arrays and facts that last from one run to the next, in the folder of `hgf cache`."""

    def read(self, part: str, key: str) -> Entry | None:
        """The entry under `key` in this part of the cache, or None if it is absent or damaged."""
        return read_entry(entry_path(part, key))

    def write(self, part: str, key: str, arrays: Mapping[str, np.ndarray], **facts: Any) -> None:
        write_entry(entry_path(part, key), arrays, **facts)
