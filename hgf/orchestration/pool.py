"""Workers in the Prefect work pool that `HGF_WORK_POOL` names. Each stage is a flow run there."""

import time
from pathlib import Path
from uuid import UUID

from prefect import flow, get_client
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Cancelling
from prefect.types.entrypoint import EntrypointType

from hgf.commands import program
from hgf.errors import UserError
from hgf.orchestration.proxy import bypass_proxy_for
from hgf.orchestration.tasks import log_line
from hgf.runner.scheduler import StageRunner
from hgf.runner.stage_graph import Stage
from hgf.runner.workers import (
    FINISHED,
    LocalWorker,
    Worker,
    stages_at_once,
    thread_counts,
)

POLL_SECONDS = 1


@flow(name="stage-flow", flow_run_name="{stage}")
def stage_flow(folder: str, stage: str, threads: dict[str, str | None]) -> None:
    """Run one stage of the workspace `folder`, with the thread counts of the host that asked."""
    worker = LocalWorker(threads)
    with StageRunner(remote=[worker]) as runner:
        runner.run_stage(Stage(Path(folder), stage), worker, "", log_line)


class PoolWorker:
    """Runs each stage as a run of `deployment`, which is `stage_flow` in the work pool `pool`."""

    def __init__(self, pool: str, deployment: UUID) -> None:
        self.pool = pool
        self.deployment = deployment
        self.run: UUID | None = None
        self.lines: list[str] = []

    def start(self, folder: Path, stage: str) -> None:
        values = {"folder": str(folder), "stage": stage, "threads": thread_counts()}
        started = run_deployment(self.deployment, parameters=values, timeout=0, as_subflow=False)
        self.run = started.id
        self.lines = [f"Stage '{stage}' goes to the work pool {self.pool}."]

    def read_line(self) -> str:
        """The stage's own output stays in Prefect's log. Only its start and its end come here."""
        with get_client(sync_client=True) as client:
            while not self.lines:
                run = self.run  # Another thread may clear it.
                if not run:
                    return f"{FINISHED}1"
                time.sleep(POLL_SECONDS)
                state = client.read_flow_run(run).state
                if state.is_completed():
                    self.run = None
                    self.lines = [f"{FINISHED}0"]
                elif state.is_final():
                    self.run = None
                    self.lines = [state.message or state.name, f"{FINISHED}1"]
        return self.lines.pop(0)

    def stop(self) -> None:
        run = self.run
        self.run = None
        if run:
            with get_client(sync_client=True) as client:
                client.set_flow_run_state(run, Cancelling())


def pool_workers(pool: str) -> list[Worker]:
    """Deploy `stage_flow` to the work pool of this name, and give workers that run it."""
    bypass_proxy_for(get_current_settings().api.url or "")
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise UserError(
                f"HGF_WORK_POOL is set, but no Prefect server answers at {client.api_url}."
            )
        try:
            status = client.read_work_pool(pool).status
        except ObjectNotFound:
            status = None
    if status != "READY":
        raise UserError(
            f"HGF_WORK_POOL is '{pool}', but no worker serves such a pool. "
            f"Start one with `{program('prefect')} worker start --type process --pool NAME`."
        )
    deployment = stage_flow.to_deployment(
        pool, work_pool_name=pool, entrypoint_type=EntrypointType.MODULE_PATH
    ).apply()
    return [PoolWorker(pool, deployment) for _ in range(stages_at_once())]
