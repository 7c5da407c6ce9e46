"""Import a user's file, with the files of theirs that it imports."""

import importlib
import sys
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from hgf.data.store import digest, file_digest
from hgf.errors import UserError
from hgf.staleness.outlines import lineage
from hgf.staleness.sources import Source

_IMPORTED: dict[str, ModuleType] = {}


class _OwnFiles(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """Serves these files ahead of namesakes, such as another bundle's, and keeps no bytecode."""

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


def import_plugin(source: Source) -> ModuleType:
    """A file that has been edited since it was last imported is imported again."""
    finder = _OwnFiles(source.own_files())
    key = digest(source.name, {str(file): file_digest(file) for file in finder.files.values()})
    if key not in _IMPORTED:
        for name in finder.names:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, finder)
        try:
            module = importlib.import_module(source.name)
            for name in finder.files:  # Those that a function imports when it is called
                importlib.import_module(name)
        except ModuleNotFoundError as error:
            raise UserError(f"{source.file} needs '{error.name}'. Install it.") from error
        finally:
            sys.meta_path.remove(finder)
        _IMPORTED[key] = module
    return _IMPORTED[key]
