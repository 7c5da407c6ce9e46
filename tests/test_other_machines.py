"""What can be simulated of pipx, Windows and an environment with a broken library."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from hgf import commands
from hgf.compute.hub import fetching
from hgf.errors import UserError, plain_errors
from tests.inference.conversations import FORMAT_1
from tests.workspaces import ROOT

SCRIPTS = Path(sysconfig.get_path("scripts"))
TEXT_MODEL = FORMAT_1.with_name("format_2") / "two-encoders/bundle"
NO_NMS = "raise RuntimeError('operator torchvision::nms does not exist')"


def shell(command, folder, **variables):
    variables = os.environ | {"PYTHONPATH": str(ROOT)} | variables
    return subprocess.run(command, shell=True, cwd=folder, env=variables, capture_output=True)


@pytest.fixture
def only_hgf(tmp_path, monkeypatch):
    """PATH as pipx and uv leave it: with a link to hgf, and with another environment's programs."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "hgf").symlink_to(SCRIPTS / "hgf")
    (folder / "git").symlink_to(shutil.which("git"))
    for name in ("python", "dvc", "prefect"):
        (folder / name).symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", str(folder))


def test_with_only_hgf_on_the_path_the_printed_command_runs_stages(only_hgf, hgf, tmp_path):
    printed = hgf("init", "Ann's work", "--set", "corpus.modalities=text").splitlines()[-1]
    assert printed.endswith(" && hgf dvc repro")
    done = shell(f"{printed} --quiet stamps", tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "Ann's work/outputs/stamps/train.json").is_file()
    assert shell(f"{printed} no-such-stage", tmp_path).returncode != 0


def test_a_program_that_is_not_on_the_path_is_run_by_python(only_hgf, tmp_path, monkeypatch):
    assert shlex.split(commands.program("prefect")) == [sys.executable, "-m", "prefect"]
    monkeypatch.setenv("PATH", str(tmp_path))
    assert shell(commands.dvc("--version"), tmp_path).stdout.startswith(b"3.")


def test_in_an_activated_environment_commands_are_bare(monkeypatch):
    monkeypatch.setenv("PATH", commands.path_with_our_programs())
    assert (commands.dvc("repro"), commands.program("pip")) == ("dvc repro", "pip")


def test_a_python_that_lacks_hgf_says_what_to_run(tmp_path):
    shutil.copytree(ROOT / "pipeline", tmp_path / "pipeline")
    done = shell(f"{commands.quote(sys.executable)} -E -S -m pipeline.stamps", tmp_path)
    assert done.stderr.endswith(b"or run `hgf dvc repro`.\n")


def test_on_windows_commands_have_double_quotes(monkeypatch):
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform="win32"))
    lines = commands.in_folder(PureWindowsPath("D:/Ann's work"), "dvc repro")
    assert lines == ['pushd "D:\\Ann\'s work"', "dvc repro"]
    words = ["C:\\calls\\a.csv", "R&D", "text=a,b", "my calls\\", 'a "b"']
    quoted = ["C:\\calls\\a.csv", '"R&D"', '"text=a,b"', '"my calls\\\\"', '"a ""b"""']
    assert [commands.quote(word) for word in words] == quoted


def test_a_cp1252_console_shows_every_name(tmp_path):
    (tmp_path / "talk.csv").write_text("speaker,text\nŁukasz,Yes.\nRenée,No.\n", "utf-8")
    model = f"--model {commands.quote(TEXT_MODEL)}"
    command = f"{commands.program('hgf')} predict talk.csv {model}"
    done = shell(command, tmp_path, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0, done.stderr
    assert {"\\u0141ukasz", "Renée"} <= set(re.split(r"[\s|]+", done.stdout.decode("cp1252")))


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Put a module with this name and code ahead of any that is installed."""

    def write(name, code):
        (tmp_path / f"{name}.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, name, raising=False)

    return write


def test_a_broken_library_is_not_taken_for_a_failed_download(stand_in):
    stand_in("torchvision", NO_NMS)
    with pytest.raises(UserError) as raised, fetching("the encoder", "Check the network."):
        try:
            import torchvision  # noqa: F401
        except RuntimeError as error:  # As transformers does
            raise ModuleNotFoundError("Could not import module 'RobertaModel'.") from error
    assert "torchvision, which fails to import: operator torchvision::nms" in str(raised.value)
    assert "network" not in str(raised.value)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("raise ValueError('numpy.dtype size changed')", "cv2, which fails to import: numpy.dtype"),
        ("raise ImportError('libGL.so.1: no such file')", "cv2, which fails to import: libGL"),
        ("import an_absent_library", "needs 'an_absent_library'"),
    ],
)
def test_a_command_ends_with_a_broken_librarys_reason(stand_in, code, message):
    stand_in("cv2", code)
    with pytest.raises(SystemExit, match=message), plain_errors():
        import cv2  # noqa: F401


def test_a_fault_in_a_users_own_file_keeps_its_traceback(stand_in):
    stand_in("my_own_idea", "1 / 0")
    with pytest.raises(ZeroDivisionError), plain_errors():
        import my_own_idea  # noqa: F401
