"""Run a user's file, with the files of theirs that it imports, apart from the caller's modules."""

import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from hgf.data.store import digest, file_digest
from hgf.errors import importing
from hgf.staleness.outlines import lineage
from hgf.staleness.sources import Source

_IMPORTED: dict[str, "Plugin"] = {}
_ONE_AT_A_TIME = threading.RLock()  # sys.modules and the current folder belong to the process.


class Plugin:
    """An imported file. Its modules are in `sys.modules` only while it runs.

    So two bundles, and the caller's own program, may each have a package named `plugins`.
    """

    def __init__(self, source: Source, files: dict[str, Path], folder: Path | None) -> None:
        self._packages = {lineage(name)[0] for name in files}
        self._modules: dict[str, ModuleType] = {}
        finder = _OwnFiles(files)
        with self.running(folder), importing(str(source.file)):
            sys.meta_path.insert(0, finder)
            try:
                self.module = importlib.import_module(source.name)
                for name in files:  # A function may import one later, when the finder is gone.
                    importlib.import_module(name)
            finally:
                sys.meta_path.remove(finder)

    @contextmanager
    def running(self, folder: Path | None = None) -> Iterator[None]:
        """In the block, its imports find its own files, and relative paths start at `folder`."""
        with _ONE_AT_A_TIME, chdir(folder) if folder else nullcontext():
            callers = self._take_modules()
            sys.modules.update(self._modules)
            try:
                yield
            finally:
                self._modules = self._take_modules()
                sys.modules.update(callers)

    def _take_modules(self) -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self._packages]
        return {name: sys.modules.pop(name) for name in names}


def import_plugin(source: Source) -> Plugin:
    """Import the file once, and again after an edit of it or of a data file that it names."""
    files = source.own_files()
    data = source.own_data_files()
    code_state = {str(file): file_digest(file) for file in files.values()}
    data_state = {str(file): file.stat().st_mtime_ns for file in data}
    key = digest(source.name, code_state, data_state)
    if key not in _IMPORTED:
        _IMPORTED[key] = Plugin(source, files, source.root if data else None)
    return _IMPORTED[key]


class _OwnFiles(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """Serves these files ahead of others of the same name, and keeps no bytecode."""

    def __init__(self, files: dict[str, Path]) -> None:
        self.files = files
        self.names = {part for name in files for part in lineage(name)}

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name in self.files:
            return spec_from_loader(name, self)
        return ModuleSpec(name, None, is_package=True) if name in self.names else None

    def get_filename(self, name: str) -> str:
        return str(self.files[name])

    def get_data(self, path: str) -> bytes:
        return Path(path).read_bytes()
