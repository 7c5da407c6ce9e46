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
    """A `LocalWorker` that lives as an actor on the Dask worker at `address`.

    Once `client` is gone, Dask forgets the actor, which ends its process.
    """

    def __init__(self, client: Any, address: str) -> None:
        self.client = client
        self.address = address
        self.actor = client.submit(
            LocalWorker, thread_counts(), actor=True, workers=[address], pure=False
        ).result()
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
    """Connect to the cluster, and give a worker for each of its own that can see `workspace`."""
    with connected(_version):
        from distributed import get_client

        client = get_client()
        sees = client.run(os.path.isfile, str(workspace / "params.yaml"))
        if not all(sees.values()):
            note(f"Some Dask workers do not see {workspace}, so they will train nothing.")
        yield [DaskWorker(client, address) for address in sees if sees[address]]


def _version() -> str:
    """What must be the same on this host and on the cluster for results to be the same."""
    return digest(code_digest("hgf.models.training.trainer"), versions("hgf", "torch", "dvc"))
