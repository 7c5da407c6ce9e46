"""A study's table, from the folders in which its variants ran."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from hgf.data.store import file_digest, read_json
from hgf.evaluation.intervals import paired_difference
from hgf.reporting.sharing import without_folders
from hgf.studies.definition import Study


@dataclass(frozen=True)
class Run:
    folder: Path

    @cached_property
    def results(self) -> dict[str, Any]:
        return dict(read_json(self.folder / "outputs/evaluate/summary.json"))

    @cached_property
    def prepared(self) -> dict[str, Any]:
        return dict(read_json(self.folder / "outputs/prepare/summary.json"))

    @cached_property
    def source(self) -> dict[str, str]:
        return dict(read_json(self.folder / "outputs/prepare/source.json"))

    def predictions(self, split: str) -> pd.DataFrame:
        table = pd.read_csv(self.folder / "reports/predictions.csv", dtype=str, na_filter=False)
        return table[table["split"] == split]

    def published_as(self) -> str:
        """The corpus's name if this is all of it, with its usual labels and split."""
        settings, counts = self.prepared["settings"], self.prepared["audit"]["published"]
        usual = settings["labels"] in (None, "emotion", "six") and settings["test_session"] == 5
        whole = all(count["found"] == count["published"] for count in counts)
        return self.source["corpus"] if usual and whole else ""

    def projection(self) -> dict[str, Any]:
        from hgf.data.manifest import read_manifest
        from hgf.evaluation.projection import project
        from hgf.graphs.graphset import GraphSet
        from hgf.models.stored import StoredModel

        outputs, seed = self.folder / "outputs", self.results["runs"][0]["seed"]
        labelled = read_manifest(outputs / "prepare/test_labels.parquet")
        return project(
            StoredModel.read(outputs / f"train/seed-{seed}/model.safetensors"),
            GraphSet.read(outputs / "graphs/test.safetensors"),
            {utterance.key: utterance.label or "" for utterance in labelled},
        )


def compare(study: Study, runs: Mapping[str, Run]) -> list[dict[str, Any]]:
    """A row for each variant. Scores are fractions, and means over seeds."""
    rows = []
    for name, run in runs.items():
        row: dict[str, Any] = {"variant": name}
        for split in ("dev", "test"):
            scores = run.results["metrics"][split]
            for score in ("weighted_f1", "weighted_f1_sd", "accuracy"):
                row[f"{split}_{score}"] = scores.get(score)
            found = None
            if name != study.reference:
                reference = runs[study.reference].predictions(split)
                found = paired_difference(run.predictions(split), reference)
            parts = {"difference": "value", "low": "low", "high": "high", "verdict": "verdict"}
            row |= {f"{split}_{key}": getattr(found, part, None) for key, part in parts.items()}
        row["published_weighted_f1"] = study.file.published.get(run.published_as(), {}).get(name)
        row |= {f"f1_{entry['label']}": entry["f1"] for entry in run.results["classes"]}
        row |= {
            "seeds": " ".join(str(seed["seed"]) for seed in run.results["seeds"]),
            "modalities": " ".join(run.results["metrics"]["dims"]),
            "hardware": "; ".join(sorted({seed["hardware"] for seed in run.results["runs"]})),
            "changes": json.dumps(without_folders(study.variants[name])),
            "run": f"runs/{run.folder.name}",
            "data_sha256": run.prepared["data_sha256"],
            "predictions_sha256": file_digest(run.folder / "reports/predictions.csv"),
        }
        rows.append(row)
    return rows
