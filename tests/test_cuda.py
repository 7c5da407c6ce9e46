"""A GPU gives the CPU's answers, and the same ones each time."""

import numpy as np
import pytest
import torch

from hgf.compute.device import pick_device
from hgf.features.visual.crops import FaceCrops
from hgf.features.visual.extract import FaceFeatures
from hgf.models.settings import MODELS, ModelSettings
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model
from tests.dialogues import make_graphs
from tests.encoders import write_tiny_speech_encoder
from tests.features.test_audio import audio_extractor, speaking
from tests.features.test_text import features, tune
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


@pytest.fixture
def twice_on_the_gpu(monkeypatch, tmp_path):
    def run(work):
        monkeypatch.setenv("HGF_DEVICE", GPU)
        for attempt in ("first", "second"):
            monkeypatch.setenv("HGF_CACHE", str(tmp_path / attempt / "cache"))
            yield work(tmp_path / attempt / "out")

    return run


@pytest.mark.parametrize("name", MODELS.built_in)
def test_a_model_trains_repeatably_and_predicts_as_on_the_cpu(
    name, tmp_path, twice_on_the_gpu, assert_agree
):
    sets = make_graphs(dialogues=24, signal=3)
    settings = ModelSettings(name=name, width=20), TrainSettings(lr=1e-2, batch_size=8, epochs=12)
    (model, summary), (_, again) = twice_on_the_gpu(
        lambda _: train_model(sets["train"], sets["dev"], *settings, seed=0)
    )
    assert summary == again
    assert max(epoch["dev_weighted_f1"] for epoch in summary["history"]) > 0.7

    def predict():
        model.network.to(pick_device())
        return model.predict(sets["test"].dialogues).probabilities

    assert_agree(predict)


@pytest.mark.parametrize("frozen_layers", [0, -1])
def test_fine_tuning_is_repeatable_and_its_features_agree(
    tiny_encoder, tmp_path, twice_on_the_gpu, assert_agree, frozen_layers
):
    summary, again = twice_on_the_gpu(
        lambda out: tune(tiny_encoder, out, frozen_layers=frozen_layers, precision="auto", epochs=3)
    )
    assert summary == again
    assert summary["history"][-1]["loss"] < summary["history"][0]["loss"]
    assert_agree(
        lambda: features(tmp_path / "first/out", frozen_layers=frozen_layers).by_key.values()
    )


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
