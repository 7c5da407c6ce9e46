import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from hgf.compute.cache import cache_folder
from hgf.data.schema import Clip, Utterance
from hgf.data.store import file_digest
from hgf.errors import UserError
from hgf.features.audio import is10
from hgf.features.cache import Cache
from hgf.features.registry import EXTRACTORS
from tests.encoders import write_tiny_speech_encoder
from tests.recordings import tone, write_wav


def speaking(path, name="u"):
    return Utterance("train", "d", name, audio=Clip(str(path), digest=file_digest(path)))


def audio_extractor(name):
    choice = EXTRACTORS["audio"].named(str(name))
    extractor = choice.cls(choice.settings)
    extractor.disk_cache = Cache()
    return extractor


def extract(*utterances):
    return audio_extractor("is10").extract(utterances)


def test_features_are_opensmiles_own(tmp_path):
    import opensmile

    path = write_wav(tmp_path / "a.wav", tone())
    expected = opensmile.Smile(opensmile.FeatureSet.IS10).process_file(str(path)).to_numpy()[0]
    assert expected.shape == (1582,)
    np.testing.assert_allclose(extract(speaking(path)).by_key["train/d/u"], expected)


@pytest.mark.parametrize(
    ("samples", "flag"),
    [
        (tone(0.03), "audio_too_short"),
        (tone(0.09), "audio_too_short"),
        (tone(level=0), "audio_silent"),
    ],
)
def test_unusable_sound_is_masked_and_flagged(tmp_path, samples, flag):
    vectors = extract(speaking(write_wav(tmp_path / "a.wav", samples)))
    assert (vectors.by_key, vectors.flags) == ({}, {"train/d/u": [flag]})


@pytest.mark.parametrize("error", ["OSError", "ImportError"])
def test_a_broken_opensmile_is_reported_with_its_own_reason(tmp_path, monkeypatch, error):
    (tmp_path / "opensmile.py").write_text(f"raise {error}('libSMILEapi.so: wrong ELF class')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "opensmile", raising=False)
    is10._smile.cache_clear()
    with pytest.raises(UserError, match=r"openSMILE.*fails to import: libSMILEapi.so: wrong ELF"):
        extract(speaking(write_wav(tmp_path / "a.wav", tone())))


def test_a_damaged_file_is_masked_and_flagged(tmp_path):
    (tmp_path / "a.mp4").write_bytes(bytes(500))
    assert extract(speaking(tmp_path / "a.mp4")).flags == {"train/d/u": ["media_unreadable"]}


def test_a_known_clip_is_not_decoded_again(tmp_path, monkeypatch):
    first = speaking(write_wav(tmp_path / "a.wav", tone()))
    extract(first)
    decoded, read_sounds = [], is10.read_sounds
    monkeypatch.setattr(is10, "read_sounds", lambda *a: decoded.extend(a[1]) or read_sounds(*a))
    part = replace(first, id="v", audio=replace(first.audio, end=0.5))
    assert len(extract(first, part).by_key) == 2
    assert decoded == [part.audio]


def test_a_damaged_cache_entry_is_made_again(tmp_path):
    utterance = speaking(write_wav(tmp_path / "a.wav", tone()))
    expected = extract(utterance).by_key
    (entry,) = cache_folder("audio").iterdir()
    whole = entry.read_bytes()
    for damaged in (whole[:-400] + b"\xff" * 400, whole[:-1], b""):
        entry.write_bytes(damaged)
        np.testing.assert_equal(extract(utterance).by_key, expected)
        assert entry.read_bytes() == whole


def test_a_file_that_changed_after_prepare_stops_the_run(tmp_path):
    utterance = speaking(write_wav(tmp_path / "a.wav", tone()))
    write_wav(tmp_path / "a.wav", tone(pitch=300))
    with pytest.raises(UserError, match="has changed"):
        extract(utterance)


@pytest.mark.parametrize("kind", ["whisper", "wav2vec2"])
def test_a_speech_encoder_is_pooled_and_saved(tmp_path, kind):
    extractor = audio_extractor(str(write_tiny_speech_encoder(tmp_path / "model", kind)))
    sounds = {"short": tone(0.11), "long": tone(31), "silent": tone(level=0)}
    rows = [speaking(write_wav(tmp_path / f"{n}.wav", sound), n) for n, sound in sounds.items()]
    vectors = extractor.extract(rows)
    assert [vector.shape for vector in vectors.by_key.values()] == [(32,), (32,)]
    assert vectors.flags == {"train/d/silent": ["audio_silent"]}
    extractor.save(tmp_path / "saved")
    again = extractor.load(tmp_path / "saved", extractor.settings)
    assert again.digest() == extractor.digest()
    np.testing.assert_equal(again.extract(rows).by_key, vectors.by_key)


def test_whispers_unpadded_pass_equals_its_own_on_thirty_seconds(tmp_path):
    encoder = audio_extractor(str(write_tiny_speech_encoder(tmp_path, "whisper")))
    inputs = encoder.frontend(tone(30), sampling_rate=16_000, return_tensors="pt")
    expected = encoder.model.encoder(inputs.input_features).last_hidden_state
    torch.testing.assert_close(encoder.layer_states(tone(30))[-1], expected)


def test_a_text_model_is_no_speech_encoder(tiny_encoder):
    with pytest.raises(UserError, match=r"Set audio\.extractor to is10"):
        audio_extractor(tiny_encoder)
