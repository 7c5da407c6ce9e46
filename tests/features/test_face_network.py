import numpy as np
import pytest
import torch

from hgf.data.weights import read_weights
from hgf.errors import UserError
from hgf.features.visual.densenet import FaceNetwork, load_network
from hgf.features.visual.ferplus import RatedFaces, read_ferplus, score
from hgf.features.visual.muon import orthogonalise
from hgf.features.visual.training import Recipe, train_face_network

RECIPE = Recipe(sizes=(16, 20), lr=4e-3, seed=0, batch_size=4)


def rated(count=8):
    random = np.random.default_rng(0)
    votes = 10 * np.eye(10, dtype=int)[random.integers(0, 8, count)]
    return RatedFaces(random.integers(0, 256, (count, 48, 48), np.uint8), votes)


def test_it_is_densenet_bc_100():
    network = FaceNetwork(48)
    assert round(sum(weight.numel() for weight in network.parameters()), -4) == 770_000
    assert network.embed_all(rated(2).images).shape == (2, 342)


def test_only_images_with_a_majority_are_scored():
    votes = [
        [4, 3, 1, 1, 1, 0, 0, 0, 0, 0],  # 4 of 7, once lone votes are gone
        [5, 5, 0, 0, 0, 0, 0, 0, 0, 0],
        [0, 4, 0, 0, 0, 0, 0, 0, 3, 3],
        [0, 0, 6, 0, 0, 0, 0, 0, 4, 0],
    ]
    images, labels = RatedFaces(np.arange(4), np.array(votes)).with_majority()
    assert (images.tolist(), labels.tolist()) == ([0, 3], [0, 2])


def test_orthogonalising_evens_out_singular_values():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalise(torch.randn(40, 12) * torch.logspace(0, 1.5, 12)))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, interrupt_after):
    train_face_network(rated(), rated(), RECIPE, tmp_path / "unbroken")
    saves = interrupt_after(3)
    with pytest.raises(KeyboardInterrupt):
        train_face_network(rated(), rated(), RECIPE, tmp_path / "resumed")
    train_face_network(rated(), rated(), RECIPE, tmp_path / "resumed")
    assert saves == [1, 2, 3, 4, 4]
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "unbroken").read_bytes()


def test_training_goes_on_from_earlier_weights_and_never_overwrites_them(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    train_face_network(rated(), rated(), Recipe((16,), 4e-3, seed=0), first)
    train_face_network(rated(), rated(), Recipe((16,), 1e-8, seed=1), second, start_from=first)
    stems = [read_weights(path, "face network")[0]["stem.weight"] for path in (first, second)]
    torch.testing.assert_close(*stems)
    with pytest.raises(UserError, match="exists"):
        train_face_network(rated(), rated(), RECIPE, first)


def test_the_shipped_weights_beat_the_published_accuracy(real_data):
    result = score(load_network(), *read_ferplus(real_data / "ferplus", "test"))
    assert result["images"] == 3153
    assert result["accuracy"] >= 0.83
