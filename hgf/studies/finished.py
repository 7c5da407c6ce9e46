"""A study whose runs have finished, as the variants of its table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from hgf.data.store import digest, file_digest
from hgf.reporting.sharing import without_folders
from hgf.studies.comparison import Variant
from hgf.studies.definition import Study
from hgf.studies.outside import Outside
from hgf.studies.runs import PREDICTIONS, Run
from hgf.studies.search import Trial


@dataclass(frozen=True)
class Finished:
    """`runs`, `trials` and other people's predictions are each by the name of their row."""

    study: Study
    runs: Mapping[str, Sequence[Run]]
    trials: Mapping[str, Sequence[Trial]] = field(default_factory=dict)
    outside: Mapping[str, Outside] = field(default_factory=dict)

    @property
    def main(self) -> str:
        """The first reference that ran here, or else the first variant."""
        return next(name for name in (*self.study.references, *self.runs) if name in self.runs)

    @property
    def first(self) -> Run:
        """The run that stands for the study's data."""
        return self.runs[self.main][0]

    @cached_property
    def variants(self) -> dict[str, Variant]:
        """Every row: those that ran here, then other people's."""
        variants = {name: self._ours(name, runs) for name, runs in self.runs.items()}
        main = variants[self.main]
        for name, theirs in self.outside.items():
            facts = self._data(name, self.first)
            facts |= {"run": theirs.path.name, "predictions_sha256": file_digest(theirs.path)}
            variants[name] = Variant(theirs.labelled(main.predictions), main.labels, (), facts)
        return variants

    def _ours(self, name: str, runs: Sequence[Run]) -> Variant:
        """Folds that have the same seed are scored together, as one test set."""
        predictions = pd.concat([run.predictions() for run in runs], ignore_index=True)
        labels = sorted({label for run in runs for label in run.results["labels"]})
        trainings = [training for run in runs for training in run.trainings()]
        facts = self._data(name, runs[0]) | {
            "modalities": " ".join(runs[0].results["metrics"]["dims"]),
            "changes": json.dumps(without_folders(self.study.variants[name])),
            "run": " ".join(f"runs/{run.folder.name}" for run in runs),
            "data_sha256": _joined([run.prepared["data_sha256"] for run in runs]),
            "predictions_sha256": _joined([file_digest(run.folder / PREDICTIONS) for run in runs]),
        }
        return Variant(predictions, labels, trainings, facts)

    def _data(self, name: str, run: Run) -> dict[str, str | float | None]:
        published = self.study.file.published.get(run.published_as(), {})
        return {"published_weighted_f1": published.get(name), "corpus": run.source["name"]}


def _joined(digests: list[str]) -> str:
    return digests[0] if len(set(digests)) == 1 else digest(digests)
