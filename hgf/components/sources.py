"""The code that a module reaches, found by reading it. Nothing here runs any of it."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import resolve_name
from pathlib import Path

from hgf import PUBLIC
from hgf.data.store import digest
from hgf.errors import UserError

PACKAGE = Path(__file__).parents[1]
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTING = (ast.Import, ast.ImportFrom, ast.Attribute, ast.Call)


@dataclass(frozen=True, eq=False)
class _Parsed:
    """A file without its docstrings."""

    nodes: list[ast.AST]  # Those that may import something
    code: str
    texts: frozenset[str]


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
                package = name if file.name == "__init__.py" else name.rpartition(".")[0]
                wanted = {
                    part for n in _imports(_parse(file), package) | {name} for part in lineage(n)
                }
                if file.is_relative_to(PACKAGE):  # It cannot reach the user's files.
                    wanted = {n for n in wanted if lineage(n)[0] == "hgf"}
                waiting += [(n, found) for n in wanted - looked_for if (found := self._find(n))]
                looked_for |= wanted
        return dict(sorted(files.items()))

    def own_files(self) -> dict[str, Path]:
        """Those that are the user's."""
        return {name: file for name, file in self.reached().items() if lineage(name)[0] != "hgf"}

    def digest(self, leaving_out: str = "") -> str:
        """Comments, docstrings, layout and the files' whereabouts do not count."""
        return digest({name: _parse(file).code for name, file in self.reached(leaving_out).items()})

    def named_files(self, leaving_out: str = "") -> list[Path]:
        """The data files and templates that the code names in so many words."""
        found: set[Path] = set()
        for name, file in self.reached(leaving_out).items():
            is_ours = lineage(name)[0] in ("hgf", "pipeline")
            for folder in [file.parent] if is_ours else [file.parent, self.root or Path()]:
                found |= _data_files(folder, _parse(file).texts)
        return sorted(found)

    def _find(self, name: str) -> Path | None:
        top = lineage(name)[0]
        if top == "hgf":
            return _locate(name, PACKAGE.parent)
        if not self.root or top in sys.stdlib_module_names:
            return None
        return _locate(name, self.root) or _locate(name, self.file.parent)


def lineage(name: str) -> list[str]:
    """`a`, `a.b`, `a.b.c`: importing the last runs them all."""
    parts = name.split(".")
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


def code_digest(module: str) -> str:
    """Caches and checkpoints hold it, so that edited code never continues older code's work."""
    return Source.of_module(module).digest()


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


@lru_cache(maxsize=1024)
def _imports(parsed: _Parsed, package: str) -> set[str]:
    """Every dotted name that might be a module."""
    names = set()
    for node in parsed.nodes:
        match node:
            case ast.Import(aliases):
                names |= {alias.name for alias in aliases}
            case ast.ImportFrom(module, aliases, level) if level <= len(lineage(package)):
                base = resolve_name("." * level + (module or ""), package or "_")
                names |= {base, *(f"{base}.{alias.name}" for alias in aliases)}
            case ast.Attribute(ast.Name("hgf"), attribute):
                names.add(f"hgf.{attribute}")
            case ast.Call(
                ast.Name("import_module" | "__import__")
                | ast.Attribute(attr="import_module" | "__import__"),
                [ast.Constant(str(module)), *_],
            ):
                names.add(resolve_name(module, package or "_"))
    return names | {PUBLIC[name[4:]] for name in names if name[:4] == "hgf." and name[4:] in PUBLIC}


def _running(tree: ast.AST) -> Iterator[ast.AST]:
    """Every node but those that only a type checker reads. A node may be edited as it comes."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            waiting += node.orelse
        else:
            waiting += ast.iter_child_nodes(node)


def _parse(file: Path) -> _Parsed:
    try:
        return _parse_text(file.read_bytes())
    except SyntaxError as error:
        raise UserError(f"{file}, line {error.lineno}: {error.msg}.") from error


@lru_cache(maxsize=1024)
def _parse_text(text: bytes) -> _Parsed:
    tree, texts = ast.parse(text), set()
    importing: list[ast.AST] = []
    for node in _running(tree):
        if isinstance(node, IMPORTING):
            importing.append(node)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.add(node.value)
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:]
    return _Parsed(importing, ast.unparse(tree), frozenset(texts))
