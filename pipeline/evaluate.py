"""Score each seed's model on dev and test."""

from pathlib import Path

import pandas as pd

from hgf.components.settings import read_section
from hgf.compute.versions import versions
from hgf.data.manifest import read_manifest
from hgf.data.store import read_json, write_json
from hgf.evaluation.evaluate import evaluate
from hgf.files.spreadsheet import write_csv
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.workspace.stage import stage

PREPARED, GRAPHS, REPORTS = Path("outputs/prepare"), Path("outputs/graphs"), Path("reports")

with stage("evaluate") as params:
    # By the listed seeds, never a glob: a dropped seed's folder stays behind.
    seeds = read_section(params, "train", TrainSettings).seeds
    folders = {seed: Path(f"outputs/train/seed-{seed}") for seed in seeds}
    result = evaluate(
        {seed: StoredModel.read(folder / "model.safetensors") for seed, folder in folders.items()},
        GraphSet.read(GRAPHS / "dev.safetensors"),
        GraphSet.read(GRAPHS / "test.safetensors"),
        read_manifest(PREPARED / "manifest.parquet")
        + read_manifest(PREPARED / "test_labels.parquet"),
    )
    runs = [read_json(folder / "summary.json") for folder in folders.values()]
    curves = [{"seed": run["seed"], **epoch} for run in runs for epoch in run["history"]]
    test = result.predictions[result.predictions["split"] == "test"]
    write_json(REPORTS / "metrics.json", result.metrics)
    write_csv(REPORTS / "predictions.csv", result.predictions)
    write_csv(REPORTS / "curves.csv", pd.DataFrame(curves))
    write_csv(REPORTS / "confusion.csv", test[["label", "predicted"]])
    summary = {"metrics": result.metrics, "runs": runs, "versions": versions("scikit-learn")}
    write_json(Path("outputs/evaluate/summary.json"), summary | result.details)
