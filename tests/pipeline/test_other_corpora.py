"""Corpora that are not tables, through `dvc repro`."""

import json

import cv2
import numpy as np
import pytest

import hgf
from hgf.data.schema import Clip
from hgf.errors import UserError
from hgf.media.frames import read_frames
from hgf.vectors import Vectors
from tests.miniatures import WIDTHS, write_iemocap, write_pickle
from tests.workspaces import ROOT, Workspace


def run(tmp_path, kind, root, *settings):
    workspace = Workspace(tmp_path / "work", ROOT, tmp_path / "cache")
    options = (f"--set={setting}" for setting in ("train.seeds=0", "train.epochs=2", *settings))
    workspace.run("hgf", "init", ".", "--corpus", kind, "--root", root, *options)
    workspace.repro()
    return workspace, json.loads(workspace.read("reports/metrics.json"))


def test_a_miniature_iemocap_with_three_modalities(tmp_path, tiny_encoder, real_data, detector):
    _, image = next(
        read_frames(real_data / "meld/dev_splits_complete", [Clip("dia29_utt1.mp4")], 3)
    )
    face = cv2.resize(image[:, 640:], (160, 180), interpolation=cv2.INTER_AREA)
    root = write_iemocap(tmp_path / "corpus", face, np.zeros_like(face))
    settings = f"finetune.model={tiny_encoder}", "finetune.context=true"
    workspace, metrics = run(tmp_path, "iemocap", root, *settings)
    assert metrics["dims"] == {"audio": 1582, "text": 32, "visual": 342}
    assert metrics["test"]["utterances"] == 10
    seen = Vectors.read(workspace.folder / "outputs/visual/features.safetensors").by_key
    # Only the actor on the left has a face.
    assert {key.split("/")[1][5] + key[-4] for key in seen} == {"FF", "MM"}
    report = workspace.read("reports/report.html")
    assert all(words in report for words in ("Test, scripted", "Test, improvised", "7,433"))

    (tmp_path / "a.csv").write_text(workspace.run("hgf", "export", "iemocap", root))
    rows = hgf.load(workspace.folder / "bundle").predict(transcript=tmp_path / "a.csv")
    last = workspace.read("reports/predictions.csv").splitlines()[-1].split(",")[6:]
    np.testing.assert_allclose(rows.filter(like="p_").iloc[-1], np.array(last, float), atol=1e-4)


def test_a_pickles_features_are_passed_on_and_its_bundle_reads_no_media(tmp_path):
    workspace, metrics = run(tmp_path, "features", write_pickle(tmp_path / "a.pkl", "meld-sdt"))
    assert metrics["dims"] == {name: WIDTHS[name] for name in ("audio", "text", "visual")}
    assert "cannot read raw media" in workspace.read("bundle/README.md")
    with pytest.raises(UserError, match="cannot read raw media"):
        hgf.load(workspace.folder / "bundle").predict("a.wav")
