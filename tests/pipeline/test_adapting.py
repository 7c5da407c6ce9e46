import json

import pandas as pd

from tests.workspaces import TABLE, Workspace


def test_a_bundle_is_adapted_to_other_labels_and_never_loses_on_dev(finished, tmp_path):
    table = pd.read_csv(finished.folder / TABLE, dtype=str)
    table["media"] = f"{(finished.folder / TABLE).parent}/" + table["media"]
    table["label"] = table["label"].replace({"joy": "happy", "surprise": "happy"})
    learnt = table.loc[table["split"] == "train", "dialogue"].iloc[-1]
    table.loc[table["dialogue"] == learnt, "split"] = "test"
    table.to_csv(tmp_path / "ours.csv", index=False)
    adapted = Workspace(tmp_path / "adapted", finished.site, finished.cache)
    corpus = ["--corpus", "table", "--root", tmp_path / "ours.csv"]
    # This rate ruins every epoch, so only the start can save the model.
    settings = ["--set=train.seeds=0", "--set=train.epochs=1", "--set=train.lr=0.5"]
    adapted.run("hgf", "init", ".", *corpus, "--from", finished.folder / "bundle", *settings)
    adapted.repro()
    summary = json.loads(adapted.read("outputs/evaluate/summary.json"))
    before, after = summary["before"]["dev"], summary["metrics"]["dev"]
    assert summary["runs"][0]["epoch"] == 0
    assert after["weighted_f1"] >= before["weighted_f1"] > 0.35
    assert f"{before['weighted_f1']:.3f}" in adapted.read("reports/report.html")
    assert "happy" in json.loads(adapted.read("bundle/bundle.json"))["labels"]
    report = adapted.read("reports/report.html")
    assert all(
        words in report for words in (summary["before"]["verdict"], "too few labels to tell")
    )
    assert "since the model learnt from them: 6 utterances" in report
    assert summary["metrics"]["test"]["utterances"] == summary["before"]["test"]["utterances"] == 42
