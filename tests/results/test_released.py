"""hgf 0.2 wrote the files in released/, from the ferry's first four turns. Never remake them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import hgf
from hgf.results.reading import read_result
from tests.inference.conversations import BUNDLE, MEDIA, TURNS

RELEASED = Path(__file__).with_name("released")
SAID = [[t["speaker"], t["text"], float(t["start"]), float(t["end"])] for t in TURNS[:4]]


@pytest.mark.parametrize("suffix", ["csv", "json", "vtt", "eaf", "TextGrid"])
def test_a_result_opens_with_its_turns(suffix):
    rows = hgf.load(BUNDLE).predict(RELEASED / f"result.{suffix}")
    assert rows[["speaker", "text", "start", "end"]].to_numpy().tolist() == SAID
    assert not rows["label"].any()


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_a_table_keeps_its_answers_and_the_users_own_columns(suffix):
    rows = read_result(RELEASED / f"result.{suffix}").rows()
    stored = pd.read_csv(RELEASED / "result.csv").rename(columns={"language": "input_language"})
    pd.testing.assert_frame_equal(rows[stored.columns], stored, check_dtype=False, atol=1e-6)


def test_saved_labels_keep_what_was_checked_apart_from_guesses(tmp_path):
    shutil.copy(MEDIA, tmp_path)
    saved = Path(shutil.copy(RELEASED / "labels.csv", tmp_path))
    rows = hgf.load(BUNDLE).predict(saved)
    assert rows["label"].tolist() == ["joy", "anger", "neutral", "joy"]
    assert rows["checked"].tolist() == ["no", "yes", "no", "no"]
    assert hgf.read_corpus("table", saved)["label"].dropna().tolist() == ["anger"]
