"""Workers on the Dask cluster that `HGF_DASK_SCHEDULER` names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.store import digest
from hgf.features.workers import workers as connected
from hgf.runner.workers import FINISHED, LocalWorker, Worker, kill_tree, thread_counts
from hgf.staleness.sources import code_digest


class DaskWorker:
    """A LocalWorker there, as an actor. Dask forgets it, which ends it, once its client is gone."""

    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        place = {"actor": True, "workers": [address], "pure": False}
        self.actor = client.submit(LocalWorker, thread_counts(), **place).result()
        self.pid: int | None = None

    def start(self, folder: Path, stage: str) -> None:
        self.actor.start(folder, stage).result()
        self.pid = self.actor.pid

    def read_line(self) -> str:
        line = str(self.actor.read_line().result())
        if line.startswith(FINISHED):
            self.pid = None
        return line

    def stop(self) -> None:
        if self.pid:  # The actor itself is busy waiting for a line.
            with suppress(OSError):
                self.client.run(kill_tree, self.pid, workers=[self.address])


@contextmanager
def dask_workers(workspace: Path) -> Iterator[list[Worker]]:
    """One for each of the cluster's workers that sees the workspace."""
    with connected(_version):
        from distributed import get_client

        client = get_client()
        sees = client.run(os.path.isfile, str(workspace / "params.yaml"))
        if not all(sees.values()):
            note(f"Some Dask workers do not see {workspace}, so they will train nothing.")
        yield [DaskWorker(client, address) for address in sees if sees[address]]


def _version() -> str:
    return digest(code_digest("hgf.models.training.trainer"), versions("hgf", "torch", "dvc"))
