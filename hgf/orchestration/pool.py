"""Workers in the Prefect work pool that `HGF_WORK_POOL` names. Each stage is a flow run there."""

import time
from pathlib import Path
from uuid import UUID

from prefect import flow, get_client
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelling
from prefect.types.entrypoint import EntrypointType

from hgf.errors import UserError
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
    worker = LocalWorker(threads)
    with StageRunner(remote=[worker]) as runner:
        runner.run_stage(Stage(Path(folder), stage), worker, "", log_line)


class PoolWorker:
    def __init__(self, pool: str, deployment: UUID) -> None:
        self.pool, self.deployment = pool, deployment
        self.run: UUID | None = None
        self.lines: list[str] = []

    def start(self, folder: Path, stage: str) -> None:
        values = {"folder": str(folder), "stage": stage, "threads": thread_counts()}
        started = run_deployment(self.deployment, parameters=values, timeout=0, as_subflow=False)
        self.run = started.id
        self.lines = [f"Stage '{stage}' goes to the work pool {self.pool}."]

    def read_line(self) -> str:
        with get_client(sync_client=True) as client:
            while not self.lines and (run := self.run):
                time.sleep(POLL_SECONDS)
                if (state := client.read_flow_run(run).state).is_final():
                    self.run = None
                    fault = [] if state.is_completed() else [state.message or state.name]
                    self.lines = [*fault, f"{FINISHED}{len(fault)}"]
        return self.lines.pop(0) if self.lines else f"{FINISHED}1"

    def stop(self) -> None:
        run, self.run = self.run, None
        if run:
            with get_client(sync_client=True) as client:
                client.set_flow_run_state(run, Cancelling())


def pool_workers(pool: str) -> list[Worker]:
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
            "Start one with `prefect worker start --type process --pool NAME`."
        )
    place = {"work_pool_name": pool, "entrypoint_type": EntrypointType.MODULE_PATH}
    deployment = stage_flow.to_deployment(pool, **place).apply()
    return [PoolWorker(pool, deployment) for _ in range(stages_at_once())]
