"""A GPU gives the CPU's answers, and the same ones each time."""

import numpy as np
import pytest
import torch

from hgf.doctor.checks import checks
from hgf.features.face_crops import FaceCrops
from hgf.features.visual.extract import FaceFeatures
from tests.encoders import write_tiny_speech_encoder
from tests.features.test_audio import audio_extractor, speaking
from tests.recordings import tone, write_wav

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
GPU = "cuda"


@pytest.fixture
def assert_agree(monkeypatch):
    """Run the work on the CPU, then on the GPU, which stays chosen."""

    def check(work, tolerance=1e-4):
        results = []
        for device in ("cpu", GPU):
            monkeypatch.setenv("HGF_DEVICE", device)
            results.append(np.stack([*work()]))
        np.testing.assert_allclose(*results, atol=tolerance)

    return check


@pytest.mark.parametrize("name", dict(checks()))
def test_training_learns_repeats_and_agrees(name, monkeypatch):
    monkeypatch.setenv("HGF_DEVICE", GPU)
    assert dict(checks())[name]().endswith(("agrees with the CPU", "follow their equations"))


def test_face_features_agree(assert_agree):
    crops = FaceCrops({"a": np.random.default_rng(0).integers(0, 256, (3, 48, 48), np.uint8)})
    assert_agree(
        lambda: FaceFeatures(FaceFeatures.Settings()).embed(crops).by_key.values(), tolerance=1e-3
    )


@pytest.mark.parametrize("kind", ["whisper", "wav2vec2"])
def test_speech_features_agree(tmp_path, assert_agree, kind):
    encoder = str(write_tiny_speech_encoder(tmp_path / "model", kind))
    rows = [speaking(write_wav(tmp_path / "a.wav", tone()))]
    assert_agree(lambda: audio_extractor(encoder).extract(rows).by_key.values())
