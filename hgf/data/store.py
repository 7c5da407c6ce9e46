"""Atomic writes, and versioned files of arrays and JSON."""

import hashlib
import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from hgf.commands import dvc
from hgf.errors import UserError

FORMAT_VERSION = 1


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path for a file or a folder. It becomes `path` only if the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".partial", ".", path.parent) as folder:
            yield Path(folder, path.name)
            Path(folder, path.name).replace(path)
    except (OSError, SafetensorError) as error:
        raise UserError(
            f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.\n"
            f"If the disk is full, `hgf cache --clear` or `{dvc('gc -w')}` frees space; "
            "then run again."
        ) from error


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 atomically, with line ends as they are in `text`."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_arrays(path: Path, kind: str, arrays: Mapping[str, np.ndarray], **facts: Any) -> None:
    """Write `arrays` as safetensors, with the file's `kind` and any JSON `facts` in its header."""
    # One header entry, because safetensors writes several in an order that varies between runs.
    header = json.dumps({"kind": kind, "version": FORMAT_VERSION, "facts": facts})
    with atomic(path) as partial:
        packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        partial.touch()
        mode = partial.stat().st_mode
        save_file(packed, partial, {"hgf": header})
        partial.chmod(mode)  # safetensors makes its files private, whatever the umask.


def read_facts(path: Path, kind: str) -> dict[str, Any]:
    """The facts that `write_arrays` stored, without the arrays. The file must be of this `kind`."""
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("hgf", "{}"))
    except SafetensorError as error:
        raise UserError(f"{path} is damaged ({error}). Delete it and make it again.") from error
    if header.get("kind") != kind:
        raise UserError(f"{path} is not an hgf file of kind '{kind}'.")
    require_known_version(path, header["version"])
    return dict(header["facts"])


def read_arrays(path: Path, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and facts that `write_arrays` stored. The file must be of this `kind`."""
    facts = read_facts(path, kind)
    with safe_open(path, "numpy") as file:
        return file.get_tensors(), facts


def require_known_version(path: Path, version: int, newest: int = FORMAT_VERSION) -> None:
    """Refuse the file at `path` if its format's `version` is later than the `newest` we read."""
    if version > newest:
        raise UserError(
            f"{path} has format {version}, and this hgf reads up to {newest}. Upgrade hgf."
        )


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: Any) -> str:
    """A SHA-256 hash of any JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
