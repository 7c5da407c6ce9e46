import itertools
import threading
import time
from contextlib import contextmanager

import httpx
import pytest
import uvicorn

import hgf
from hgf.cli.app import listen
from hgf.compute.progress import progress
from hgf.service.app import make_app
from tests.inference.conversations import BUNDLE
from tests.page.conftest import profile, tab  # noqa: F401 (fixtures)
from tests.workspaces import wait_until


@pytest.fixture(scope="session")
def model():
    return hgf.load(BUNDLE)


@contextmanager
def serving(app):
    with listen("127.0.0.1", 0) as listening:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=server.run, args=([listening],))
        thread.start()
        wait_until(lambda: server.started)
        address = f"http://127.0.0.1:{listening.getsockname()[1]}"
        try:
            with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def app(model):
    return make_app(model, "openai/whisper-tiny")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where the service keeps uploads."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return lambda: list(folder.glob("hgf-*"))


@pytest.fixture
def client(app, scratch):
    with serving(app) as client:
        yield client


@pytest.fixture
def endless(app, monkeypatch):
    """Labelling "A secret word." goes on until it is stopped. Gives how much of that is running."""
    running = []
    model = app.state.service.model
    describe = model.describe

    def slowly(utterances, memory=None):
        if utterances[0].text == "A secret word.":
            running.append(1)
            try:
                for _ in progress(itertools.count(), "Endless"):
                    time.sleep(0.01)
            finally:
                running.pop()
        return describe(utterances, memory)

    monkeypatch.setattr(model, "describe", slowly)
    return running
