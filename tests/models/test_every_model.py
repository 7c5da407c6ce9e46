"""What holds for HGF-MiLaG and for each baseline."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from hgf.graphs.build import build_graphs
from hgf.models.predict import predict
from hgf.models.settings import MODELS, ModelSettings
from hgf.models.stored import StoredModel
from hgf.models.training.settings import TrainSettings
from hgf.models.training.trainer import train_model
from tests.dialogues import DIMS, make_corpus, make_graphs
from tests.models.networks import assert_every_parameter_learns, new_model

pytestmark = pytest.mark.parametrize("name", MODELS.built_in)


def test_any_subset_of_modalities_gives_every_parameter_a_gradient(name):
    for subset in (subset for size in (1, 2, 3) for subset in combinations(DIMS, size)):
        dims = {modality: DIMS[modality] for modality in subset}
        assert_every_parameter_learns(new_model(dims, name=name).network, dims)


def test_gradients_survive_autocast_as_on_a_gpu(name):
    assert_every_parameter_learns(new_model(name=name).network, DIMS, autocast=True)


def test_a_dialogue_ignores_its_batch_mates_and_padding(name):
    network, graphs = new_model(name=name).network, make_graphs(length=30)["dev"].dialogues
    alone = np.concatenate([predict(network, [graph]).probabilities for graph in graphs])
    np.testing.assert_allclose(predict(network, graphs).probabilities, alone, atol=1e-6)


def test_names_genders_and_labels_are_no_input(name):
    utterances, features = make_corpus()
    renamed = [
        replace(u, speaker=str(9 - int(u.speaker[-1])), gender="male", label="joy")
        for u in utterances
    ]
    one_speaker = [replace(u, speaker="all") for u in utterances]
    network = new_model(name=name).network
    before, after, merged = (
        predict(network, build_graphs(rows, features, 2)["dev"].dialogues).probabilities
        for rows in (utterances, renamed, one_speaker)
    )
    assert np.array_equal(before, after)
    assert np.array_equal(before, merged) == (name in ("no-context", "cold-fusion"))


def test_it_learns_in_bf16_and_is_stored_whole(name, tmp_path):
    sets = make_graphs(dialogues=24, signal=3)
    settings = TrainSettings(lr=1e-2, batch_size=8, epochs=12, precision="bf16")
    design = ModelSettings(name=name, width=20)
    model, summary = train_model(sets["train"], sets["dev"], design, settings, seed=0)
    assert max(epoch["dev_weighted_f1"] for epoch in summary["history"]) > 0.7
    model.write(tmp_path / "model")
    read = StoredModel.read(tmp_path / "model")
    assert read.temperature == model.temperature != 1
    before, after = (m.predict(sets["test"].dialogues).probabilities for m in (model, read))
    assert np.array_equal(before, after)
