"""What one file of Python does, imports and names, found by reading it."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from hgf import PUBLIC
from hgf.compute.cache import entry_path, read_entry, write_entry
from hgf.data.store import digest, file_digest
from hgf.errors import UserError

DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTING = (ast.Import, ast.ImportFrom, ast.Attribute, ast.Call)


class Outline(NamedTuple):
    code: str  # A digest, in which comments, docstrings and layout do not count
    imports: list[str]  # Every dotted name that might be a module
    texts: list[str]  # The strings in it


_OURS: dict[str, Outline] = {}  # hgf's own files that this process has met, by their content


def outline(file: Path, package: str) -> Outline:
    """The outline of a file, whose relative imports start at `package`."""
    text = file.read_bytes()
    try:
        if lineage(package)[0] != "hgf":
            return _read(text, package)
        key = f"{package} {hashlib.sha256(text).hexdigest()}"
        if key not in _OURS:
            _OURS[key] = Outline(*_kept().get(key) or _read(text, package))
        return _OURS[key]
    except SyntaxError as error:
        raise UserError(f"{file}, line {error.lineno}: {error.msg}.") from error


def keep_outlines() -> None:
    """Cache the outlines of hgf's files, or each stage would parse most of hgf again."""
    if _OURS.keys() - _kept().keys():
        write_entry(_entry(), {}, **_OURS)


def lineage(name: str) -> list[str]:
    """`a`, `a.b`, `a.b.c`: importing the last runs them all."""
    parts = name.split(".")
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


@cache
def _kept() -> dict[str, Any]:
    return (read_entry(_entry()) or ({}, {}))[1]


def _entry() -> Path:
    return entry_path("digests", digest(file_digest(Path(__file__)), PUBLIC, sys.version))


@lru_cache(maxsize=1024)
def _read(text: bytes, package: str) -> Outline:
    tree = ast.parse(text)
    texts = set()
    importing: list[ast.AST] = []
    for node in _running(tree):
        if isinstance(node, IMPORTING):
            importing.append(node)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.add(node.value)
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:]
    imports = {part for name in _imports(importing, package) for part in lineage(name)}
    return Outline(digest(ast.unparse(tree)), sorted(imports), sorted(texts))


def _imports(nodes: Iterable[ast.AST], package: str) -> set[str]:
    names = set()
    for node in nodes:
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
    # A public name, such as hgf.Network, imports its module when it is used.
    return names | {module for public, module in PUBLIC.items() if f"hgf.{public}" in names}


def _running(tree: ast.AST) -> Iterator[ast.AST]:
    """Every node but those that only a type checker reads. A node may be edited as it comes."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            waiting += node.orelse
        else:
            waiting += ast.iter_child_nodes(node)
