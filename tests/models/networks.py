"""Small untrained models."""

import torch

from hgf.graphs.batching import collate
from hgf.models.settings import ModelSettings
from hgf.models.stored import StoredModel
from tests.dialogues import DIMS, LABELS, make_graphs


def new_model(dims=DIMS, **settings):
    torch.manual_seed(0)
    return StoredModel.new(ModelSettings(width=20, **settings), dims, LABELS)


def assert_every_parameter_learns(network, dims, autocast=False):
    batch = collate(make_graphs(dims=dims)["train"].dialogues)
    with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
        loss = network.loss(network(batch), batch)
    loss.backward()
    for name, weight in network.named_parameters():
        assert weight.grad.isfinite().all(), name
        assert weight.grad.abs().max() > 1e-9, name
