"""The same work through HTTP and Prefect, against Python and DVC."""

import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx

import hgf
from benchmarks.finetuning import ENCODER
from benchmarks.predicting import HGF, meld_turns
from benchmarks.timing import seconds, side_by_side
from benchmarks.workflows import SMALL, command, variables_for
from hgf.workspace.create import create_workspace

CALLS_BY_TURNS = {1: 20, 200: 1}  # In a row, as a busy client makes them
DEPLOYMENTS = 2
Turns = list[dict[str, str]]


def http_over_python(data: Path) -> dict[str, float]:
    """Both sides have the ready model loaded, and the client keeps its connection."""
    model = hgf.load()
    figures: dict[str, float] = {}
    with (
        _serving(Path(), os.environ.copy(), "Open ", "app", "--port", "0") as address,
        httpx.Client(base_url=address, timeout=None, trust_env=False) as client,
    ):

        def call(conversations: list[Turns]) -> None:
            for turns in conversations:
                model.predict(transcript=turns)

        def post(conversations: list[Turns]) -> None:
            for turns in conversations:
                client.post("api/predict", json={"turns": turns}).raise_for_status().json()

        for count, calls in CALLS_BY_TURNS.items():
            each = [meld_turns(data, count)] * calls
            direct, served = side_by_side(partial(call, each), partial(post, each), rounds=3)
            figures |= {f"seconds_{count}": served / calls, f"ratio_{count}": served / direct}
    return figures | {"ratio": max(figures[f"ratio_{count}"] for count in CALLS_BY_TURNS)}


def flow_over_repro() -> dict[str, float]:
    """The demo from an empty cache. The flow's server is already running."""
    with tempfile.TemporaryDirectory() as name:
        by_dvc, by_flow = Path(name, "dvc"), Path(name, "flow")
        for folder in (by_dvc, by_flow):
            create_workspace(folder, None, {"finetune.model": ENCODER} | SMALL)
        with socket.create_server(("127.0.0.1", 0)) as free:
            os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{free.getsockname()[1]}/api"
        repro = seconds(partial(command, by_dvc, "dvc", "repro"))
        run = "prefect deployment run train-flow/local --watch --watch-interval 1"
        with _serving(by_flow, variables_for(by_flow), "Runs are shown at ", "serve") as address:
            count = partial(httpx.post, f"{address}/api/deployments/count", trust_env=False)
            while count().json() < DEPLOYMENTS:
                time.sleep(0.1)
            flow = seconds(partial(command, by_flow, *run.split()))
    return {"repro_seconds": repro, "flow_seconds": flow, "ratio": flow / repro}


@contextmanager
def _serving(folder: Path, variables: dict[str, str], sign: str, *words: str) -> Iterator[str]:
    """Run an hgf command, and give the address that it prints after `sign`."""
    with tempfile.NamedTemporaryFile("w+") as log:
        server = subprocess.Popen([HGF, *words], cwd=folder, env=variables, stdout=log, stderr=log)
        try:
            while not (found := re.search(rf"{sign}(\S+)\s", said := Path(log.name).read_text())):
                if server.poll() is not None:
                    raise RuntimeError(said)
                time.sleep(0.1)
            yield found[1]
        finally:
            server.terminate()
            server.wait()
