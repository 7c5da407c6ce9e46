import os
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from hgf.cli.main import main
from tests.encoders import write_tiny_encoder
from tests.workspaces import Workspace, install_wheel

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "real_data" in item.fixturenames:
            item.add_marker("real_data")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HGF_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("HGF_WORKERS", "1")
    monkeypatch.setenv("HGF_DEVICE", "cpu")


@pytest.fixture(autouse=True)
def no_faces(request, monkeypatch):
    """A test that does not ask for the `detector` finds no face, and so downloads nothing."""
    if "detector" not in request.fixturenames:
        monkeypatch.setattr("hgf.features.visual.faces.locate_model", Path)
        monkeypatch.setattr("hgf.features.visual.faces.detect_faces", lambda *_: [])


@pytest.fixture
def shared_cache(private_cache, made_once, monkeypatch):
    """For the recogniser and the voice encoder, which are slow to prepare."""
    monkeypatch.setenv("HGF_CACHE", str(made_once("speech cache", Path.mkdir)))


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def hgf(monkeypatch, tmp_path, capsys):
    """Run the command; give what it printed, or its error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hgf", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capsys.readouterr().out

    return run


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("HGF_TEST_DATA"):
        pytest.skip("HGF_TEST_DATA does not name the folder of real data")
    return Path(os.environ["HGF_TEST_DATA"]).resolve()


@pytest.fixture
def detector(real_data, monkeypatch):
    path = real_data / "yunet/face_detection_yunet_2023mar.onnx"
    monkeypatch.setenv("HGF_FACE_DETECTOR", str(path))
    return path


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """A folder that the first test process to ask for it fills, and the others share."""
    own = tmp_path_factory.getbasetemp()

    def folder(name, fill):
        path = (own if worker_id == "master" else own.parent) / name
        with FileLock(path.with_suffix(".lock")):
            if not path.with_suffix(".done").exists():
                fill(path)
                path.with_suffix(".done").touch()
        return path

    return folder


@pytest.fixture(scope="session")
def tiny_encoder(made_once):
    return str(made_once("encoder", write_tiny_encoder))


@pytest.fixture
def interrupt_after(monkeypatch, tmp_path):
    """Make training save at every chance, and stop as if killed after that many saves."""
    from hgf.loop.state import TrainingState

    def arrange(saves):
        save, calls = TrainingState.save, []

        def save_then_stop(state):
            save(state)
            calls.append(state.step)
            if len(calls) == saves:
                raise KeyboardInterrupt

        monkeypatch.setenv("HGF_CHECKPOINT_SECONDS", "0")
        monkeypatch.setenv("HGF_CACHE", str(tmp_path / "empty cache"))
        monkeypatch.setattr(TrainingState, "save", save_then_stop)
        return calls

    return arrange


@pytest.fixture(scope="session")
def finished(made_once, tiny_encoder):
    """The demo after `dvc repro`, on an installed wheel. Tests that change it take `workspace`."""
    site = made_once("site", install_wheel)

    def at(folder):
        return Workspace(folder, site, site.with_name("shared cache"))

    return at(made_once("with space", lambda folder: at(folder).init_demo(tiny_encoder).repro()))


@pytest.fixture
def workspace(finished, tmp_path):
    shutil.copytree(finished.folder, tmp_path / "copy")
    return Workspace(tmp_path / "copy", finished.site, finished.cache)
