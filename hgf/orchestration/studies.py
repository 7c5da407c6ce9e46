"""Run studies. Each run has its own folder under runs/, and all share DVC's cache."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from hgf.components.settings import read_params
from hgf.errors import UserError
from hgf.runner.overrides import Overrides, holding, parse_overrides, side_workspace
from hgf.runner.scheduler import StageRunner, Submit
from hgf.runner.workers import Worker
from hgf.studies.definition import Study, read_study
from hgf.studies.file import Values
from hgf.studies.finished import Finished
from hgf.studies.outside import read_predictions
from hgf.studies.publish import publish
from hgf.studies.runs import Run
from hgf.studies.search import Trial, best_of, require_optuna, search

OUT = "reports/studies"


def run_studies(
    workspace: Path,
    files: Sequence[Path],
    overrides: Overrides,
    note: str,
    submit: Submit | None = None,
) -> dict[str, list[dict[str, Any]]]:
    """Run the study `files`, or else all of studies/, and give each one's rows by its name.

    `overrides` apply to every variant, and `note` says what the data is. `submit` starts a stage,
    where Prefect is to show each as a task.
    """
    if not (workspace / "dvc.yaml").is_file():
        raise UserError(f"{workspace} is not a workspace. Go to one, or make one: hgf init DIR.")
    paths = [workspace / file for file in files] or sorted(workspace.glob("studies/*.yaml"))
    if not paths or len({path.stem for path in paths}) < len(paths):
        raise UserError("Name one or more study files, no two with the same name.")
    with (
        chdir(workspace),  # The paths in parameters and studies start there.
        holding(workspace),
        _remote_workers(workspace) as remote,
        StageRunner(submit, remote) as runner,
    ):
        runner.warm_up(workspace)
        # Read once, so that an edit of params.yaml during the run changes no variant
        params = read_params(workspace / "params.yaml")
        values = parse_overrides(overrides)
        studies = [read_study(path, params, values) for path in paths]
        outside = {}
        for study in studies:
            theirs = study.file.predictions
            outside[study.name] = {name: read_predictions(file) for name, file in theirs.items()}
        if any(study.file.search for study in studies):
            require_optuna()
        lab = _Lab(workspace, params, runner)
        tables = {}
        for study in studies:
            finished = replace(lab.run(study), outside=outside[study.name])
            tables[study.name] = publish(finished, workspace / OUT, note)
        return tables


@dataclass(frozen=True)
class _Lab:
    """Runs a study's searches, and then its variants."""

    workspace: Path
    params: dict[str, Any]
    runner: StageRunner

    def run(self, study: Study) -> Finished:
        trials: dict[str, list[Trial]] = {}
        for name, start in study.searches.items():
            assert study.file.search
            trials[name] = search(study.file.search, partial(self._try, name, start))
        found = {name: study.searches[name] | best_of(tried) for name, tried in trials.items()}
        study = replace(study, variants=study.variants | found)
        runs: dict[str, list[Run]] = {}
        titles: dict[Path, str] = {}
        for name, values in study.variants.items():
            parts = study.parts(values, self.params)
            runs[name] = [Run(self._folder(values | part), part) for part in parts]
            for run in runs[name]:
                titles.setdefault(run.folder, f"{study.name}: {name}{run.title}")
        self.runner.run(titles, until="evaluate")
        return Finished(study, runs, trials)

    def _try(self, name: str, start: Values, drawn: Mapping[int, Values]) -> list[Trial]:
        """Run trials only as far as training, so that nothing reads a test label."""
        folders = {}
        trials = {}
        for number, values in drawn.items():
            try:
                folders[number] = self._folder(start | values)
            except UserError as error:
                trials[number] = Trial(values, fault=str(error))
        titles = {folder: f"{name}, trial {number}" for number, folder in folders.items()}
        failures = self.runner.run(titles, until="train", forgiving=True)
        for number, folder in folders.items():
            if folder in failures:
                trials[number] = Trial(drawn[number], fault=str(failures[folder]))
            else:
                trials[number] = Trial(drawn[number], *Run(folder).dev_scores())
        return [trials[number] for number in drawn]

    def _folder(self, values: Values) -> Path:
        return side_workspace(self.workspace, values, self.params)


@contextmanager
def _remote_workers(workspace: Path) -> Iterator[list[Worker]]:
    if pool := os.environ.get("HGF_WORK_POOL"):
        from hgf.orchestration.pool import pool_workers

        yield pool_workers(pool)
    elif os.environ.get("HGF_DASK_SCHEDULER"):
        from hgf.runner.dask_workers import dask_workers

        with dask_workers(workspace) as workers:
            yield workers
    else:
        yield []
