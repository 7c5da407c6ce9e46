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
        """The file `name` under `root`. `key` is the parameter that names it, for the error."""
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
        """This file and every file of hgf's or the user's that its imports reach, by module name.

        The package `leaving_out` is not entered.
        """
        files: dict[str, Path] = {}
        waiting = [(self.name, self.file)]
        looked_for: set[str] = set()
        while waiting:
            name, file = waiting.pop()
            if name in files or leaving_out in lineage(name):
                continue
            files[name] = file
            wanted = {*_outline(name, file).imports, *lineage(name)} - looked_for
            if lineage(name)[0] == "hgf":  # hgf's code cannot reach the user's files.
                wanted = {other for other in wanted if other.partition(".")[0] == "hgf"}
            for other in wanted:
                if found := self._find(other):
                    waiting.append((other, found))
            looked_for |= wanted
        return dict(sorted(files.items()))

    def own_files(self) -> dict[str, Path]:
        """The files that it reaches and that are the user's."""
        return self.reached(leaving_out="hgf")

    def digest(self, leaving_out: str = "") -> str:
        """A digest of the code that it reaches. Comments, layout and folders do not count."""
        files = self.reached(leaving_out).items()
        return digest({name: _outline(name, file).code for name, file in files})

    def named_files(self, leaving_out: str = "") -> list[Path]:
        """The data files and templates whose names are written out in the code that it reaches."""
        found: set[Path] = set()
        for name, file in self.reached(leaving_out).items():
            texts = _outline(name, file).texts
            found |= _data_files(file.parent, texts)
            if lineage(name)[0] not in ("hgf", "pipeline"):
                found |= _data_files(self.root or Path(), texts)
        return sorted(found)

    def own_data_files(self) -> list[Path]:
        """The data files whose names are written out in the user's code."""
        return self.named_files(leaving_out="hgf")

    def _find(self, name: str) -> Path | None:
        top = lineage(name)[0]
        if top == "hgf":
            return _locate(name, PACKAGE.parent)
        if not self.root or top in sys.stdlib_module_names:
            return None
        return _locate(name, self.root) or _locate(name, self.file.parent)


def code_digest(module: str) -> str:
    """A digest of one of hgf's modules, so that edited code never continues older code's work."""
    return Source.of_module(module).digest()


def _outline(name: str, file: Path) -> Outline:
    return outline(file, name if file.name == "__init__.py" else name.rpartition(".")[0])


def _locate(name: str, folder: Path) -> Path | None:
    path = "/".join([str(folder), *name.split(".")])  # Most names are no file, and Path is slow.
    files = filter(os.path.isfile, (f"{path}/__init__.py", f"{path}.py"))
    return next(map(Path, files), None)


def _data_files(folder: Path, texts: Iterable[str]) -> set[Path]:
    # Path.is_file would raise on a string that cannot be a name.
    paths = {folder / text for text in texts if os.path.isfile(folder / text)}  # noqa: PTH113
    found = {path for path in paths if path.suffix != ".py"}  # Code counts only where imported.
    for template in [file for file in found if file.suffix == ".jinja"]:
        included = re.findall(
            r'{%-? *(?:include|import|from|extends) "(.+?)"', template.read_text("utf-8")
        )
        found |= _data_files(folder, included)
    return found
