"""The code that a module reaches, found by reading it. Nothing here runs any of it."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hgf.data.store import digest
from hgf.errors import UserError
from hgf.staleness.outlines import Outline, lineage, outline

PACKAGE = Path(__file__).parents[1]


def is_plugin(name: str) -> bool:
    return name.endswith(".py")


@dataclass(frozen=True)
class Source:
    """A module of hgf's, or a user's file, whose own imports start at `root` or beside it."""

    name: str
    file: Path
    root: Path | None = None

    @classmethod
    def of_module(cls, name: str) -> "Source":
        file = _locate(name, PACKAGE.parent)
        assert file, f"{name} has no source file"
        return cls(name, file)

    @classmethod
    def of_file(cls, key: str, name: str, root: Path) -> "Source":
        path = Path(name)
        if path.is_absolute() or ".." in path.parts or "." in "".join(path.with_suffix("").parts):
            raise UserError(
                f"{key} is {name}. Put the file in the workspace, and give its path from there "
                "with no other dot than that of .py, like plugins/my_idea.py."
            )
        if not (root / path).is_file():
            raise UserError(f"{key} is {name}, but {(root / path).absolute()} is not a file.")
        return cls(".".join(path.with_suffix("").parts), root.absolute() / path, root.absolute())

    def reached(self, leaving_out: str = "") -> dict[str, Path]:
        """By module name: this file, and all of hgf's and the user's that any import reaches."""
        files, waiting = {}, [(self.name, self.file)]
        looked_for: set[str] = set()
        while waiting:
            name, file = waiting.pop()
            if name not in files and leaving_out not in lineage(name):
                files[name] = file
                wanted = {*_outline(name, file).imports, *lineage(name)} - looked_for
                if lineage(name)[0] == "hgf":  # It cannot reach the user's files.
                    wanted = {n for n in wanted if n.partition(".")[0] == "hgf"}
                waiting += [(n, found) for n in wanted if (found := self._find(n))]
                looked_for |= wanted
        return dict(sorted(files.items()))

    def own_files(self) -> dict[str, Path]:
        """Those that are the user's."""
        return {name: file for name, file in self.reached().items() if lineage(name)[0] != "hgf"}

    def digest(self, leaving_out: str = "") -> str:
        """Comments, docstrings, layout and the files' whereabouts do not count."""
        files = self.reached(leaving_out).items()
        return digest({name: _outline(name, file).code for name, file in files})

    def named_files(self, leaving_out: str = "") -> list[Path]:
        """The data files and templates that the code names in so many words."""
        found: set[Path] = set()
        for name, file in self.reached(leaving_out).items():
            is_ours = lineage(name)[0] in ("hgf", "pipeline")
            for folder in [file.parent] if is_ours else [file.parent, self.root or Path()]:
                found |= _data_files(folder, _outline(name, file).texts)
        return sorted(found)

    def _find(self, name: str) -> Path | None:
        top = lineage(name)[0]
        if top == "hgf":
            return _locate(name, PACKAGE.parent)
        if not self.root or top in sys.stdlib_module_names:
            return None
        return _locate(name, self.root) or _locate(name, self.file.parent)


def code_digest(module: str) -> str:
    """Caches and checkpoints hold it, so that edited code never continues older code's work."""
    return Source.of_module(module).digest()


def _outline(name: str, file: Path) -> Outline:
    return outline(file, name if file.name == "__init__.py" else name.rpartition(".")[0])


def _locate(name: str, folder: Path) -> Path | None:
    path = "/".join([str(folder), *name.split(".")])  # Most names are no file, and Path is slow.
    files = filter(os.path.isfile, (f"{path}/__init__.py", f"{path}.py"))
    return next(map(Path, files), None)


def _data_files(folder: Path, texts: Iterable[str]) -> set[Path]:
    # Not Path.is_file, which raises on a string that cannot be a name
    found = {folder / t for t in texts if not is_plugin(t) and os.path.isfile(folder / t)}  # noqa: PTH113
    for template in [file for file in found if file.suffix == ".jinja"]:
        included = re.findall(
            r'{%-? *(?:include|import|from|extends) "(.+?)"', template.read_text("utf-8")
        )
        found |= _data_files(folder, included)
    return found
