from functools import cache
from pathlib import Path
from unittest import mock

import pytest

from hgf.components.plugins import import_plugin
from hgf.errors import UserError
from hgf.staleness import outlines
from hgf.staleness.sources import Source


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Source.of_file("model.name", "plugins/mine.py", root)


@pytest.mark.parametrize(
    "form",
    [
        "from plugins.helper import SIZE as size",
        "from plugins import helper\nsize = helper.SIZE",
        "import plugins.helper\nsize = plugins.helper.SIZE",
        "import plugins.helper as h\nsize = h.SIZE",
        "from . import helper\nsize = helper.SIZE",
        "from .helper import *\nsize = SIZE",
        "import helper\nsize = helper.SIZE",
        "def late():\n    from plugins.helper import SIZE\n    return SIZE\nsize = late()",
        "import importlib\nsize = importlib.import_module('plugins.helper').SIZE",
        "from shared.middle import SIZE as size",
    ],
)
def test_any_form_of_import_is_followed_and_an_edit_is_imported_anew(tmp_path, form):
    files = {"plugins/mine.py": form, "shared/middle.py": "from plugins.helper import SIZE"}
    source = write(tmp_path, files | {"plugins/helper.py": "SIZE = 1"})
    first = source.digest()
    assert import_plugin(source).module.size == 1
    write(tmp_path, {"plugins/helper.py": '"""Sizes."""\n\nSIZE = (1)  # One', "unused.py": "1"})
    assert source.digest() == first
    write(tmp_path, {"plugins/helper.py": "SIZE = 2"})
    assert source.digest() != first
    assert import_plugin(source).module.size == 2
    assert not list(tmp_path.rglob("__pycache__"))


@pytest.mark.parametrize(
    "form",
    [
        "import hgf.models.network",
        "from hgf.models import network",
        "from hgf import Network",
        "import hgf\nhgf.Network",
    ],
)
def test_hgfs_own_code_is_followed_as_far_as_it_is_used(tmp_path, form):
    reached = write(tmp_path, {"plugins/mine.py": form}).reached()
    assert {"hgf.models.network", "hgf.nn.standardiser"} <= set(reached)
    assert not {"hgf.models.hgf_milag", "hgf.inference.predictor"} & set(reached)


def test_two_folders_files_of_one_name_stay_apart(tmp_path):
    modules = [
        import_plugin(
            write(
                tmp_path / size,
                {"plugins/mine.py": "from .helper import *", "plugins/helper.py": f"SIZE = {size}"},
            )
        )
        for size in "12"
    ]
    assert [plugin.module.SIZE for plugin in modules] == [1, 2]


def test_faults_name_the_file(tmp_path):
    with pytest.raises(UserError, match=r"mine\.py, line 2"):
        write(tmp_path, {"plugins/mine.py": "\ndef broken(:"}).digest()
    with pytest.raises(UserError, match=r"mine\.py needs 'no_such_library'"):
        import_plugin(write(tmp_path, {"plugins/mine.py": "import no_such_library"}))
    for name in ("../mine.py", "/tmp/mine.py", "plugins/a.b.py"):
        with pytest.raises(UserError, match="Put the file in the workspace"):
            Source.of_file("model.name", name, Path())


def test_a_later_process_reads_kept_outlines_and_still_sees_an_edit(tmp_path, monkeypatch):
    def as_new_process():
        outlines._read.cache_clear()
        monkeypatch.setattr(outlines, "_OURS", {})
        monkeypatch.setattr(outlines, "_kept", cache(outlines._kept.__wrapped__))

    (file := tmp_path / "a.py").write_text("from . import b\nNAME = 'page.jinja'")
    as_new_process()
    first = outlines.outline(file, "hgf")
    assert (first.imports, first.texts) == (["hgf", "hgf.b"], ["page.jinja"])
    outlines.keep_outlines()
    as_new_process()
    with mock.patch("ast.parse", side_effect=AssertionError):
        assert outlines.outline(file, "hgf") == first
    file.write_text("from . import c\nNAME = 'page.jinja'")
    assert outlines.outline(file, "hgf").imports == ["hgf", "hgf.c"]


def test_a_users_file_is_parsed_once(tmp_path):
    source = write(tmp_path, {"plugins/mine.py": "SIZE = 1"})
    first = source.digest()
    with mock.patch("ast.parse", side_effect=AssertionError):
        assert source.digest() == first
