"""The bundles of format 2 among the tests, and the one that ships."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import hgf as package
from hgf.bundle.bundle import READY
from hgf.components.settings import read_params
from hgf.data.schema import Utterance
from hgf.data.store import digest
from hgf.features.registry import EXTRACTORS
from hgf.staleness import fingerprints
from tests.inference.conversations import FORMAT_1, TABLE

FORMAT_2 = FORMAT_1.with_name("format_2")
TALK = [
    ("Ann", "The meeting is at three, in the usual room.", "neutral"),
    ("Bo", "I got the job! I am so happy!", "joy"),
    ("Ann", "I am so sad that you are leaving. I will miss you terribly.", "sadness"),
    ("Cy", "Shut up, both of you! I hate this!", "anger"),
]


def test_format_2_gives_the_predictions_that_it_always_has():
    rows = package.load(FORMAT_2 / "bundle", trust_code=True).predict(transcript=TABLE)
    expected = pd.read_csv(FORMAT_2 / "expected.csv")
    np.testing.assert_allclose(rows.filter(like="p_"), expected.filter(like="p_"), atol=2e-3)
    assert all("made_up_model" in flags for flags in rows["flags"])
    assert "made-up data" in (FORMAT_2 / "bundle/README.md").read_text()


def test_a_bundle_with_two_encoders_predicts_as_it_always_has_and_can_be_adapted(hgf, tmp_path):
    stored = FORMAT_2 / "two-encoders"
    model = package.load(stored / "bundle")
    rows, expected = model.predict(transcript=TABLE), pd.read_csv(stored / "expected.csv")
    np.testing.assert_allclose(rows.filter(like="p_"), expected.filter(like="p_"), atol=2e-3)
    talk = model.live()
    last = [talk.add(turn.text, turn.speaker) for turn in rows.itertuples()][-1]
    assert last["p_joy"] == pytest.approx(rows["p_joy"].iloc[-1], abs=1e-5)
    hgf("init", "work", "--from", stored / "bundle")
    with chdir(tmp_path / "work"):
        choice = EXTRACTORS["text"].choose(read_params(Path("params.yaml")))
        adapted = choice.cls(choice.settings)
        found = adapted.extract([Utterance("test", "d", "0", "Ann", "We won!")])
    assert found.width == model.index.dims["text"]


def test_code_runs_only_when_trusted_even_if_the_index_hides_it(hgf, tmp_path):
    bundle = shutil.copytree(FORMAT_2 / "bundle", tmp_path / "bundle")
    index = json.loads((bundle / "bundle.json").read_text())
    del index["sha256"]
    index |= {"extractors": {}, "model": {"name": "no-context"}}
    (bundle / "bundle.json").write_text(json.dumps(index | {"sha256": digest(index)}))
    for folder in (FORMAT_2 / "bundle", bundle):
        assert "--trust-code" in hgf("predict", "--model", folder, "--transcript", TABLE)
    assert "--trust-code" in hgf("init", "work", "--from", FORMAT_2 / "bundle")
    assert "ready" in hgf("init", "work", "--from", FORMAT_2 / "bundle", "--trust-code")
    assert (tmp_path / "work/plugins/idea.py").is_file()


def test_saving_a_loaded_model_adds_its_notes_once_and_keeps_the_earlier_ones(tmp_path):
    package.load(FORMAT_1 / "bundle").save(tmp_path, notes="Recorded in our studio.")
    for _ in range(2):
        package.load(tmp_path).save(tmp_path, notes="Licence: CC0. <!-- A hint -->")
    card = (tmp_path / "README.md").read_text()
    assert "\nRecorded in our studio.\n\nLicence: CC0.\n\n## Data and scores" in card
    assert len(package.load(tmp_path).predict(transcript=TABLE))


def test_saving_over_a_bundle_replaces_its_files_and_no_others(tmp_path):
    out = shutil.copytree(FORMAT_2 / "two-encoders/bundle", tmp_path / "model")
    (out / "text-encoder/thoughts.txt").write_text("Mine")
    (out / "face-network.safetensors").write_text("Mine too")
    model = package.load(FORMAT_1 / "bundle")
    with pytest.raises(package.UserError, match=r"face-network\.safetensors would be overwritten"):
        model.save(out)
    (out / "face-network.safetensors").rename(out / "kept.bin")
    model.save(out)
    saved = package.load(out)
    files = {path.relative_to(out).as_posix() for path in out.rglob("*")} - set(saved.index.files)
    ours = {"README.md", "bundle.json", "text-encoder"}
    assert files == ours | {"kept.bin", "text-encoder/thoughts.txt"}
    assert saved.index == model.index
    saved.save(tmp_path / "shared")
    assert not (tmp_path / "shared/kept.bin").exists()


def test_an_index_that_lists_a_file_outside_its_folder_is_damaged(tmp_path):
    bundle = shutil.copytree(FORMAT_1 / "bundle", tmp_path / "bundle")
    index = json.loads((bundle / "bundle.json").read_text())
    del index["sha256"]
    index["files"]["../bundle/model.safetensors"] = index["files"]["model.safetensors"]
    (bundle / "bundle.json").write_text(json.dumps(index | {"sha256": digest(index)}))
    with pytest.raises(package.UserError, match=r"bundle\.json is damaged"):
        package.load(bundle)


def test_words_alone_load_no_other_extractor():
    program = (
        f"import hgf, sys; model = hgf.load({str(FORMAT_1 / 'bundle')!r});"
        "model.predict(transcript=[{'text': 'We won!'}]); print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"cv2", "torchvision", "opensmile", "transformers"} & set(imported)


@pytest.fixture(scope="module")
def ready():
    return package.load()


@pytest.mark.parametrize(
    "spelt", [str, lambda text: text.lower().translate({33: "", 44: "", 46: ""})]
)
def test_the_ready_model_reads_plain_emotions_with_or_without_punctuation(ready, spelt):
    turns = [{"speaker": speaker, "text": spelt(text)} for speaker, text, _ in TALK]
    assert ready.predict(transcript=turns)["emotion"].tolist() == [label for *_, label in TALK]


@pytest.mark.parametrize(("name", "is_restricted"), [("english", False), ("multilingual", True)])
def test_a_ready_model_is_a_small_adapter_on_a_pinned_encoder(name, is_restricted):
    assert sum(file.stat().st_size for file in (READY / name).rglob("*")) < 15_000_000
    model = package.load(f"ready-{name}")
    assert len(model.index.extractors["text"]["revision"]) == 40
    assert model.labels == package.load().labels
    assert ("Non-commercial" in (READY / name / "README.md").read_text()) == is_restricted


def test_the_ready_model_reads_capitals_politeness_and_the_end_of_a_long_turn(ready):
    plain = "We went over the schedule and the list of rooms for the week. " * 30
    said = {
        "THE MEETING IS AT THREE, IN THE USUAL ROOM.": "neutral",
        "Thanks, have a good day.": "neutral",
        plain + "Then my dog died, and I am heartbroken. I keep crying.": "sadness",
    }
    turns = [{"dialogue": n, "speaker": "Ann", "text": text} for n, text in enumerate(said)]
    assert ready.predict(transcript=turns)["emotion"].tolist() == list(said.values())


def test_an_emoji_moves_the_ready_models_mean_valence(ready):
    """On a single line the English model may take one face for another, as its card says."""
    lines = ["The bus leaves at six", "The parcel came today", "I got the results"]

    def mean_valence(emoji):
        turns = [{"dialogue": line, "speaker": "Ann", "text": f"{line} {emoji}"} for line in lines]
        return ready.predict(transcript=turns)["valence"].mean()

    angry, sad, plain, glad = map(mean_valence, ("😡", "😢", "", "😍"))
    assert max(angry, sad) < -0.3 < plain < 0.3 < glad


def test_the_multilingual_model_answers_in_other_languages(ready, real_data):
    """It downloads a large encoder, so it runs with the tests on real data."""
    said = {"¡Estoy tan contenta de verte!": "joy", "我好难过，我的猫死了。": "sadness"}
    turns = [{"dialogue": n, "speaker": "Ann", "text": text} for n, text in enumerate(said)]
    rows = ready.predict(transcript=turns)
    assert rows["emotion"].tolist() == list(said.values())
    assert set(rows["model"]) == {"ready-multilingual"}


def test_a_large_bundle_is_hashed_once_until_it_is_touched(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprints, "WORTH_KEEPING", 1)
    package.load(bundle := shutil.copytree(FORMAT_1 / "bundle", tmp_path / "bundle"))
    with mock.patch.object(fingerprints, "file_digest", side_effect=AssertionError):
        package.load(bundle)
    weights = bundle / "model.safetensors"
    before, content = weights.stat(), weights.read_bytes()
    weights.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(package.UserError, match=r"model\.safetensors is damaged"):
        package.load(bundle)


def test_a_large_bundle_opens_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr(fingerprints, "WORTH_KEEPING", 1)
    monkeypatch.setenv("HGF_CACHE", str(TABLE / "cache"))
    assert len(package.load(FORMAT_1 / "bundle").predict(transcript=TABLE))
