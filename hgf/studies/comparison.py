"""A study's table. Scores are fractions, and means over seeds."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from hgf.data.store import digest, file_digest
from hgf.evaluation.intervals import paired_difference
from hgf.evaluation.scores import TITLES, score_classes, score_seeds
from hgf.reporting.sharing import without_folders
from hgf.studies.definition import Study
from hgf.studies.outside import Outside
from hgf.studies.runs import PREDICTIONS, Run, pooled
from hgf.studies.search import Trial

Row = dict[str, Any]
PARTS = {"difference": "value", "low": "low", "high": "high", "verdict": "verdict"}
ORIGIN = ("modalities", "hardware", "changes", "run", "data_sha256", "predictions_sha256")


@dataclass(frozen=True)
class Finished:
    study: Study
    runs: Mapping[str, Sequence[Run]]
    trials: Mapping[str, Sequence[Trial]] = field(default_factory=dict)
    outside: Mapping[str, Outside] = field(default_factory=dict)

    @property
    def first(self) -> Run:
        return self.runs[self.study.reference][0]

    @cached_property
    def tables(self) -> dict[str, dict[str, pd.DataFrame]]:
        """Each row's predictions, by split."""
        ours = {name: pooled(runs) for name, runs in self.runs.items()}
        reference = ours[self.study.reference]
        theirs = {name: file.labelled(reference) for name, file in self.outside.items()}
        return {
            name: {str(split): rows for split, rows in table.groupby("split")}
            for name, table in (ours | theirs).items()
        }

    def labels(self, name: str) -> list[str]:
        runs = self.runs.get(name) or self.runs[self.study.reference]
        known = {label for run in runs for label in run.results["labels"]}
        return sorted(known | {*self.tables[name]["test"]["predicted"]})


def compare(finished: Finished) -> list[Row]:
    study, rows = finished.study, []
    for name, splits in finished.tables.items():
        row: Row = {"variant": name}
        labels, runs = finished.labels(name), finished.runs.get(name)
        for split in ("dev", "test"):
            scores = score_seeds(splits[split], labels=labels) if split in splits else {}
            row |= {
                f"{split}_{s}": scores.get(s) for s in ("weighted_f1", "weighted_f1_sd", *TITLES)
            }
            found = None
            if scores and name != study.reference:
                found = paired_difference(splits[split], finished.tables[study.reference][split])
            row |= {f"{split}_{key}": getattr(found, part, None) for key, part in PARTS.items()}
        corpus = (runs[0] if runs else finished.first).published_as()
        row["published_weighted_f1"] = study.file.published.get(corpus, {}).get(name)
        row |= {f"f1_{c['label']}": c["f1"] for c in score_classes(splits["test"], labels)}
        row["seeds"] = " ".join(map(str, splits["test"]["seed"].unique()))
        row |= dict.fromkeys(ORIGIN, "")
        if runs:
            row |= _origin(runs) | {"changes": json.dumps(without_folders(study.variants[name]))}
        else:
            path = finished.outside[name].path
            row |= {"run": path.name, "predictions_sha256": file_digest(path)}
        rows.append(row)
    return rows


def shown_scores(row: Mapping[str, Any]) -> list[str]:
    """Weighted F1 on dev and on test. Someone else's predictions may lack dev."""
    scores = (row[f"{split}_weighted_f1"] for split in ("dev", "test"))
    return ["" if score is None else f"{score:.4f}" for score in scores]


def _origin(runs: Sequence[Run]) -> Row:
    def joined(digests: list[str]) -> str:
        return digests[0] if len(set(digests)) == 1 else digest(digests)

    return {
        "modalities": " ".join(runs[0].results["metrics"]["dims"]),
        "hardware": "; ".join(sorted({s["hardware"] for run in runs for s in run.results["runs"]})),
        "run": " ".join(f"runs/{run.folder.name}" for run in runs),
        "data_sha256": joined([run.prepared["data_sha256"] for run in runs]),
        "predictions_sha256": joined([file_digest(run.folder / PREDICTIONS) for run in runs]),
    }
