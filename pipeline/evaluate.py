"""Score each seed's model on dev and test."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from hgf.components.settings import read_section
from hgf.compute.progress import note
from hgf.data.manifest import read_manifest
from hgf.data.store import read_json, write_json
from hgf.evaluation.evaluate import evaluate
from hgf.files.spreadsheet import write_csv
from hgf.files.text import printable
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.workspace.stage import stage

PREPARED, GRAPHS, REPORTS = Path("outputs/prepare"), Path("outputs/graphs"), Path("reports")
OUT, START = Path("outputs/evaluate"), Path("outputs/start/summary.json")

with stage("evaluate") as params:
    # By the listed seeds, never a glob: a dropped seed's folder stays behind.
    seeds = read_section(params, "train", TrainSettings).seeds
    folders = {seed: Path(f"outputs/train/seed-{seed}") for seed in seeds}
    kept_apart = {u.key: u.label for u in read_manifest(PREPARED / "test_labels.parquet")}
    manifest = read_manifest(PREPARED / "manifest.parquet")
    result = evaluate(
        {seed: StoredModel.read(folder / "model.safetensors") for seed, folder in folders.items()},
        {split: GraphSet.read(GRAPHS / f"{split}.safetensors") for split in ("dev", "test")},
        [replace(u, label=kept_apart.get(u.key, u.label)) for u in manifest],
        GraphSet.read(GRAPHS / "train.safetensors"),
    )
    runs = [read_json(folder / "summary.json") for folder in folders.values()]
    curves = [{"seed": run["seed"], **epoch} for run in runs for epoch in run["history"]]
    test = result.predictions[result.predictions["split"] == "test"]
    write_json(REPORTS / "metrics.json", result.metrics)
    write_csv(REPORTS / "predictions.csv", result.predictions)
    no_curves = pd.DataFrame(columns=["seed", "epoch", "loss", "dev_weighted_f1"])
    write_csv(REPORTS / "curves.csv", pd.DataFrame(curves) if curves else no_curves)
    write_csv(REPORTS / "confusion.csv", test[["label", "predicted"]])
    start = read_json(START) if START.exists() else {}
    before = {"before": start["scores"]} if start.get("scores") else {}
    write_json(OUT / "summary.json", result.summary() | {"runs": runs} | before)
    write_json(OUT / "private.json", result.private)
    if missed := result.details["never_predicted"]:
        note(printable(f"No test utterance is ever predicted as {', '.join(missed)}."))
