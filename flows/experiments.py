"""`experiments-flow`: `hgf study`, with one Prefect task for each stage of each variant."""

from pathlib import Path
from typing import Any

from prefect import flow

from hgf.orchestration.artifacts import publish_studies
from hgf.orchestration.studies import OUT, run_studies
from hgf.orchestration.tasks import as_task

WORKSPACE = Path(__file__).resolve().parents[1]


@flow(name="experiments-flow")
def experiments_flow(
    studies: str | list[str] = "", overrides: str | list[str] | dict[str, Any] = "", note: str = ""
) -> None:
    """Run studies, and compare their variants.

    Args:
        studies: Files such as `studies/gender.yaml`. By default, all in studies/.
        overrides: Parameters for every variant, such as `train.seeds=0,1,2`.
        note: What the data is. It goes into the page and every table.
    """
    files = [Path(name) for name in (studies.split() if isinstance(studies, str) else studies)]
    tables = run_studies(WORKSPACE, files, overrides, note, as_task)
    publish_studies(tables, WORKSPACE / OUT / "index.html")
