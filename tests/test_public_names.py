import ast
from pathlib import Path

import hgf


def test_an_editor_is_told_of_every_public_name_and_where_it_is():
    stub = ast.parse(Path(hgf.__file__).with_suffix(".pyi").read_text())
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    assert {name.name: node.module for node in imports for name in node.names} == hgf.PUBLIC
    assert all(getattr(hgf, name).__doc__ for name in hgf.PUBLIC)
