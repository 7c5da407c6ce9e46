"""One Prefect task for each DVC stage, independent ones side by side, or for each variant."""

from graphlib import TopologicalSorter
from pathlib import Path

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, as_completed

from hgf.compute.runtime import whole_number
from hgf.orchestration.stages import StageRunner, run_variant, stage_graph


@task(name="dvc-stage", task_run_name="{stage}", cache_policy=NO_CACHE)
def run_stage(stage: str, runner: StageRunner) -> None:
    runner.run(stage, _log)


@task(name="variant", task_run_name="{name}", cache_policy=NO_CACHE)
def variant_task(name: str, folder: Path) -> None:
    run_variant(folder, _log)


def _log(line: str) -> None:
    # `--watch` takes "[/x]" for markup, and crashes on it.
    get_run_logger().info("%s", line.replace("[/", "[ /"))


def run_stages(workspace: Path) -> None:
    """The first stage that fails ends the others, and fails the flow with its message."""
    at_once = whole_number("HGF_STAGES_AT_ONCE", default=2, least=1)
    graph = stage_graph(workspace)
    order = TopologicalSorter(graph)
    order.prepare()
    ready: list[str] = []
    futures: dict[str, PrefectFuture] = {}
    running: dict[PrefectFuture, str] = {}
    with StageRunner(workspace) as runner:
        while order.is_active():
            ready += order.get_ready()
            while ready and len(running) < at_once:
                stage = ready.pop(0)
                upstream = [futures[name] for name in graph[stage]]
                futures[stage] = run_stage.submit(stage, runner, wait_for=upstream)
                running[futures[stage]] = stage
            finished = next(as_completed(list(running)))
            finished.result()  # Merely waited for, a failed task would leave the flow Completed.
            order.done(running.pop(finished))
