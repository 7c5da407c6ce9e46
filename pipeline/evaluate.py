"""Score each seed's model on dev and test."""

from dataclasses import replace

import pandas as pd

from hgf.components.settings import read_section
from hgf.compute.progress import note
from hgf.data.store import read_json, write_json
from hgf.evaluation.evaluate import evaluate
from hgf.evaluation.headline import describe_adapting
from hgf.files.spreadsheet import write_csv
from hgf.files.text import printable
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.workspace import paths
from hgf.workspace.prepared import with_test_labels
from hgf.workspace.stage import stage

with stage("evaluate") as params:
    # By the listed seeds, never a glob: a dropped seed's folder stays behind.
    seeds = read_section(params, "train", TrainSettings).seeds
    start = read_json(paths.summary("start")) if paths.summary("start").exists() else {}
    learnt = set(start.get("left_out", ()))  # By the model that this one started from
    result = evaluate(
        {seed: StoredModel.read(paths.model(seed)) for seed in seeds},
        {split: GraphSet.read(paths.graphs(split)) for split in ("dev", "test")},
        [replace(u, label=None) if u.key in learnt else u for u in with_test_labels()],
        GraphSet.read(paths.graphs("train")),
    )
    runs = [read_json(paths.run(seed)) for seed in seeds]
    curves = []
    for run in runs:
        curves += [{"seed": run["seed"], **epoch} for epoch in run["history"]]
    test = result.predictions[result.predictions["split"] == "test"]
    write_json(paths.REPORTS / "metrics.json", result.metrics)
    write_csv(paths.REPORTS / "predictions.csv", result.predictions)
    no_curves = pd.DataFrame(columns=["seed", "epoch", "loss", "dev_weighted_f1"])
    write_csv(paths.REPORTS / "curves.csv", pd.DataFrame(curves) if curves else no_curves)
    write_csv(paths.REPORTS / "confusion.csv", test[["label", "predicted"]])
    summary = result.summary() | {"runs": runs}
    summary |= {key: start.get(key, []) for key in ("method", "warnings")}
    if "answers" in start:
        verdict = describe_adapting(test, pd.DataFrame(start["answers"]).assign(seed=0))
        summary["before"] = start["scores"] | {"verdict": verdict}
        note(verdict)
    write_json(paths.summary("evaluate"), summary)
    write_json(paths.PRIVATE, result.private)
    for sentence in (*summary["warnings"], *summary["caveats"], *summary["method"]):
        note(sentence)
    if missed := result.details["never_predicted"]:
        note(printable(f"No test utterance is ever predicted as {', '.join(missed)}."))
