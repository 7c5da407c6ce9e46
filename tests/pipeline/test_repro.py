"""The whole road on the demo, with real media extractors and a tiny text encoder."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import hgf
from tests.workspaces import TABLE


def test_the_model_learns_and_the_outputs_agree(workspace):
    metrics = json.loads(workspace.read("reports/metrics.json"))
    assert metrics["dims"] == {"audio": 1582, "text": 32, "visual": 342}
    assert metrics["test"]["weighted_f1"] > metrics["majority"]["weighted_f1"] + 0.25
    table = pd.read_csv(workspace.folder / "reports/predictions.csv")
    assert list(table)[:7] == [
        "split",
        "dialogue",
        "utterance",
        "seed",
        "label",
        "predicted",
        "p_anger",
    ]
    assert (table.filter(like="p_").idxmax(axis=1) == "p_" + table["predicted"]).all()
    seeds = [rows for _, rows in table[table["split"] == "test"].groupby("seed")]
    scores = [f1_score(rows["label"], rows["predicted"], average="weighted") for rows in seeds]
    assert metrics["test"]["weighted_f1"] == pytest.approx(sum(scores) / 2)
    report = workspace.read("reports/report.html")
    assert f"<strong>{metrics['test']['weighted_f1']:.3f}" in report
    assert "media_missing" in report


def test_dvc_has_nothing_to_rerun_and_shows_metrics_and_plots(workspace):
    assert not workspace.stale()
    assert workspace.repro() == []
    assert "test.weighted_f1" in workspace.run("dvc", "metrics", "show")
    plots = json.loads(workspace.run("dvc", "plots", "show", "--json"))
    assert (len(plots["data"]), plots.get("errors")) == (3, None)


def test_a_test_label_reaches_no_training_and_stays_text(workspace):
    label = "=<script>$x^$"
    workspace.edit(TABLE, "at noon.,neutral", f"at noon.,{label}")
    assert workspace.repro() == ["stamps", "prepare", "start", "evaluate", "report"]
    assert f",'{label}," in workspace.read("reports/predictions.csv")
    report = workspace.read("reports/report.html")
    assert "&lt;script&gt;" in report
    assert "<script" not in report


def test_dropping_modalities_and_a_seed_keeps_the_tuned_encoder(workspace):
    workspace.edit("params.yaml", "[audio, text, visual]", "[text]")
    workspace.edit("params.yaml", "[0, 1]", "[1]")
    assert not {"finetune", "text"} & set(workspace.repro("evaluate"))
    assert json.loads(workspace.read("reports/metrics.json"))["dims"] == {"text": 32}
    assert set(pd.read_csv(workspace.folder / "reports/predictions.csv")["seed"]) == {1}


def test_the_bundle_predicts_from_raw_files_what_evaluate_gave(finished, tmp_path):
    model = hgf.load(shutil.copytree(finished.folder / "bundle", tmp_path / "elsewhere"))
    corpus = pd.read_csv(finished.folder / TABLE, dtype=str).query("split == 'test'")
    corpus["media"] = f"{(finished.folder / TABLE).parent}/" + corpus["media"]
    corpus.drop(columns=["label", "gender"]).to_csv(tmp_path / "test.csv", index=False)
    rows = model.predict(transcript=tmp_path / "test.csv")
    table = pd.read_csv(finished.folder / "reports/predictions.csv")
    dev = {
        seed: f1_score(found["label"], found["predicted"], average="weighted")
        for seed, found in table.query("split == 'dev'").groupby("seed")
    }
    assert model.index.dev["weighted_f1"] == pytest.approx(max(dev.values()))
    expected = table.query(f"split == 'test' and seed == {max(dev, key=dev.get)}")
    np.testing.assert_allclose(rows.filter(like="p_"), expected.filter(like="p_"), atol=1e-4)


def test_the_bundle_holds_no_pickle_no_training_text_and_no_path(finished, tiny_encoder):
    files = [path for path in (finished.folder / "bundle").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".safetensors", ".md", ".onnx"}
    content = b"".join(path.read_bytes() for path in files)
    secrets = [*pd.read_csv(finished.folder / TABLE)["text"], str(finished.folder), tiny_encoder]
    assert not [text for text in secrets if text.encode() in content]
    assert "Non-commercial" in finished.read("bundle/README.md")
