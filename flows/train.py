"""`train-flow`: `dvc repro`, with one Prefect task for each stage."""

from pathlib import Path
from typing import Any

from prefect import flow

from hgf.orchestration.artifacts import publish_scores
from hgf.orchestration.tasks import run_stages
from hgf.runner.overrides import workspace_for

WORKSPACE = Path(__file__).resolve().parents[1]


@flow(name="train-flow")
def train_flow(overrides: str | list[str] | dict[str, Any] = "") -> dict[str, Any]:
    """Bring the report up to date.

    Args:
        overrides: Parameters for this run alone, such as `train.lr=1e-4 graphs.window=6`.
    """
    with workspace_for(WORKSPACE, overrides) as folder:
        run_stages(folder)
        return publish_scores(folder)
