"""Models that commit 948ef8b stored, with its own graph attention, predict what they did then.

The files in released/ were written by that commit, with random weights. They must never change.
"""

from pathlib import Path

import numpy as np
import pytest
import torch

from hgf.data.store import read_json
from hgf.data.weights import read_weights
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel
from hgf.nn.graph_attention import GATv2

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("name", ["graphcfc", "graphmft", "ga2mif"])
def test_a_stored_baseline_predicts_as_it_did_and_can_be_stored_again(name, tmp_path):
    graphs = GraphSet.read(RELEASED / "graphs.safetensors").dialogues
    expected = read_json(RELEASED / "probabilities.json")[name]
    model = StoredModel.read(RELEASED / f"{name}.safetensors")
    model.write(tmp_path / "again")
    for opened in (model, StoredModel.read(tmp_path / "again")):
        np.testing.assert_allclose(opened.predict(graphs).probabilities, expected, atol=2e-6)


def test_the_layer_reads_its_old_weights_inside_any_model():
    stored, _ = read_weights(RELEASED / "graphcfc.safetensors", "model")
    prefix = "stages.0.attention."
    old = {n.replace(prefix, "mine."): w for n, w in stored.items() if n.startswith(prefix)}
    users_model = torch.nn.ModuleDict({"mine": GATv2(8, 4, types=3)})
    users_model.load_state_dict(old)
    baseline = StoredModel.read(RELEASED / "graphcfc.safetensors").network
    expected = baseline.stages[0].attention.state_dict()
    torch.testing.assert_close(users_model["mine"].state_dict(), expected)
