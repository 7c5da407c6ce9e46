"""One Prefect task for each DVC stage."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import quote

from hgf.runner.scheduler import Log, StageRunner


@task(name="dvc-stage", task_run_name="{name}", cache_policy=NO_CACHE)
def run_stage(name: str, work: Callable[[Log], None]) -> None:
    work(log_line)


def as_task(title: str, stage: str, work: Callable[[Log], None], before: list[Any]) -> Any:
    """Submit a stage's `work` as a task that follows the futures in `before`. Gives its future."""
    return run_stage.submit(f"{title}: {stage}" if title else stage, quote(work), wait_for=before)


def log_line(line: str) -> None:
    # `--watch` takes "[/x]" for markup, and crashes on it.
    get_run_logger().info("%s", line.replace("[/", "[ /"))


def run_stages(workspace: Path) -> None:
    """Bring `workspace` up to date. A stage that fails ends the others, and fails the flow."""
    with StageRunner(as_task) as runner:
        runner.run({workspace: ""})
