"""Run studies. Each variant has its own folder under runs/, and all share DVC's cache."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hgf.components.settings import read_params
from hgf.errors import UserError
from hgf.orchestration.overrides import Overrides, holding, parse_overrides, side_workspace
from hgf.studies.comparison import Run
from hgf.studies.definition import read_study
from hgf.studies.publish import publish

OUT = "reports/studies"


def run_studies(
    workspace: Path,
    files: Sequence[Path],
    overrides: Overrides,
    note: str,
    run: Callable[[str, Path], None],
) -> dict[str, list[dict[str, Any]]]:
    """`run` takes a variant's name and folder. Without `files`, all of studies/ are run."""
    if not (workspace / "dvc.yaml").is_file():
        raise UserError(f"{workspace} is not a workspace. Go to one, or make one: hgf init DIR.")
    paths = [workspace / file for file in files] or sorted(workspace.glob("studies/*.yaml"))
    if not paths or len({path.stem for path in paths}) < len(paths):
        raise UserError("Name one or more study files, no two with the same name.")
    params, values = read_params(workspace / "params.yaml"), parse_overrides(overrides)
    studies = [read_study(path, params, values) for path in paths]
    with holding(workspace):
        # All at once, so that an edit of params.yaml during the run changes none of them
        folders = [
            {name: side_workspace(workspace, changes) for name, changes in study.variants.items()}
            for study in studies
        ]
        runs: dict[Path, Run] = {}
        for study, variants in zip(studies, folders, strict=True):
            for name, folder in variants.items():
                if folder not in runs:
                    run(f"{study.name}: {name}", folder)
                    runs[folder] = Run(folder)
        finished = [
            (study, {name: runs[folder] for name, folder in variants.items()})
            for study, variants in zip(studies, folders, strict=True)
        ]
        return publish(finished, workspace / OUT, note)
