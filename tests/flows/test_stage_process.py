"""The process that runs stages: its hold on DVC's private function, and its PATH."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from dvc.stage import run

from hgf.runner.scheduler import StageRunner
from hgf.runner.stage_process import fork_our_stages

# This DVC works as before, under another name for the private function.
RENAMED = """
import inspect
from dvc.stage import run
source = inspect.getsource(run).replace("def _run(", "def _start(").replace(" _run(", " _start(")
del run._run
exec(source, vars(run))
from hgf.runner.stage_process import serve
serve()
"""


def write_pipeline(folder, command):
    (folder / ".dvc").mkdir()
    (folder / ".dvc/config").write_text(
        "[core]\nno_scm = true\nanalytics = false\ncheck_update = false\n"
    )
    (folder / "dvc.yaml").write_text(f"stages:\n  only:\n    cmd: {command}\n")


def test_the_installed_dvc_lets_stages_be_forked(monkeypatch):
    monkeypatch.setattr(run, "_run", run._run)  # So that it is put back
    assert fork_our_stages()


def test_a_function_with_other_parameters_is_left_alone(monkeypatch):
    def changed(stage, cmd):
        pass

    monkeypatch.setattr(run, "_run", changed)
    assert not fork_our_stages()
    assert run._run is changed


def test_stages_still_run_after_a_rename_in_dvc(tmp_path):
    write_pipeline(tmp_path, "python -m pipeline.touch")
    (tmp_path / "pipeline").mkdir()
    (tmp_path / "pipeline/__init__.py").touch()
    (tmp_path / "pipeline/touch.py").write_text("open('ran', 'w').close()")
    output = subprocess.check_output(
        [sys.executable, "-c", RENAMED],
        input='[".", "only"]\n',
        text=True,
        cwd=tmp_path,
        env=os.environ | {"PATH": str(Path(sys.executable).parent)},
    )
    assert output.endswith("finished 0\n")
    assert (tmp_path / "ran").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="The stage's command needs a POSIX shell")
def test_stages_find_this_environments_programs_when_path_has_neither(tmp_path, monkeypatch):
    write_pipeline(tmp_path, "command -v python > found && command -v dvc >> found")
    monkeypatch.setenv("PATH", str(tmp_path / "only hgf"))
    with StageRunner() as runner:
        runner.run({tmp_path: ""})
    python, dvc = map(Path, (tmp_path / "found").read_text().splitlines())
    assert python.parent == Path(sys.executable).parent
    assert dvc.parent == Path(sysconfig.get_path("scripts"))
