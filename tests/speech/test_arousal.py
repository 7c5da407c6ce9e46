import numpy as np
import pandas as pd
import pytest

import hgf
from benchmarks.arousal import on_actors
from hgf.conversation.options import ReadOptions
from hgf.results.terminal import print_result
from hgf.speech.arousal import delivery_of
from tests.inference.conversations import BUNDLE
from tests.recordings import write_wav

USUAL, RAISED, SUBDUED = (120, 0.1, 2.0), (190, 0.3, 1.0), (100, 0.04, 2.5)
DEEP, HIGH = [USUAL, USUAL, RAISED, USUAL, SUBDUED], [RAISED] * 3
TURNS = [
    {"start": n, "end": n + 1, "speaker": speaker, "text": "Yes."}
    for n, speaker in enumerate("AAAAABBBC")
]


def voice(pitch, level, dullness):
    """One second of a buzz, whose harmonics fall away the faster the duller it is."""
    harmonics = np.arange(1, 20)[:, None]
    waves = np.sin(2 * np.pi * pitch * harmonics * np.arange(16_000) / 16_000)
    return (level * (waves / harmonics**dullness).sum(axis=0)).astype("f4")


@pytest.fixture(scope="module")
def model():
    return hgf.load(BUNDLE)


@pytest.fixture(scope="module")
def talk():
    return np.concatenate([voice(*manner) for manner in [*DEEP, *HIGH, USUAL]])


def test_a_turn_is_measured_against_its_own_speaker_at_any_level(model, talk):
    found = model.predict((talk, 16_000), TURNS)["arousal"]
    assert found[2] > 1.5 and found[4] < -0.5
    assert found[[0, 1, 3, 5, 6, 7]].tolist() == pytest.approx([0] * 6, abs=0.05)
    assert np.isnan(found[8])  # C has said too little.
    quiet = model.predict((talk / 30, 16_000), TURNS)["arousal"]
    np.testing.assert_allclose(quiet, found, atol=0.02)


def test_live_arousal_comes_from_the_past_alone(model, talk):
    live = model.live()
    sounds = np.split(talk, len(TURNS))
    found = [live.add("Yes.", "A", (sound, 16_000))["arousal"] for sound in sounds[:3]]
    assert pd.isna(found[:2]).all()
    assert found[2] == model.predict((talk, 16_000), TURNS[:3])["arousal"][2] > 1.5
    assert pd.isna(live.add("No sound.", "A")["arousal"])


def test_arousal_is_printed_and_outlasts_the_sound(model, talk, tmp_path, capsys):
    path = write_wav(tmp_path / "talk.wav", talk)
    result = model.read_and_label(path, TURNS, ReadOptions())
    print_result(result)
    rows = result.rows()
    printed = capsys.readouterr().out
    assert "arousal" in printed and f"{rows['arousal'][2]:+.1f}" in printed
    path.unlink()
    pd.testing.assert_series_equal(model.predict(transcript=rows)["arousal"], rows["arousal"])


@pytest.mark.parametrize(
    "sound", [np.zeros(0), np.zeros(16_000), np.random.default_rng(0).normal(0, 0.1, 16_000)]
)
def test_silence_and_noise_have_no_delivery(sound):
    assert delivery_of(sound) is None


def test_real_actors_are_raised_when_they_act_so(real_data):
    assert on_actors(real_data, [13, 14]) >= 0.9
