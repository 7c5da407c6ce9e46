"""The fast layers, against their equations. A model can still learn when one of them is wrong."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from hgf.graphs.graph import Batch
from hgf.graphs.relations import RELATIONS
from hgf.models.network import neighbourhood_of
from hgf.nn.context_rnn import ContextRNN
from hgf.nn.cpu.onednn_linear import SMALLEST_PRODUCT, OneDnnLinear
from hgf.nn.cross_modal_attention import CrossModalAttention
from hgf.nn.graph_conv import GraphConv
from hgf.nn.graph_transformer import GraphTransformer
from hgf.nn.rgcn_conv import RGCNConv
from hgf.nn.temporal_attention import TemporalAttention

WIDTH = 20
HEADS = 4
Form = Callable[[Tensor], Tensor]


def layer_errors(batch: Batch) -> dict[str, float]:
    """Each layer's largest error in its output or its gradient, relative to their size."""
    errors = {}
    for name, fast, plain in _forms(batch):
        x = torch.randn(batch.num_nodes, WIDTH).to(batch.y.device).requires_grad_()
        outputs = fast(x), plain(x)
        gradients = [torch.autograd.grad(output.sin().sum(), x)[0] for output in outputs]
        pairs = (outputs, gradients)
        errors[name] = max(
            ((a - b).abs().max() / b.abs().max()).nan_to_num(1).item() for a, b in pairs
        )
    return errors


def _forms(batch: Batch) -> Iterator[tuple[str, Form, Form]]:
    """Each layer's name, the layer itself, and its equation in dense matrices."""
    graph = neighbourhood_of(batch)
    lengths = batch.lengths
    device = batch.y.device
    senders, receivers = batch.edge_index.cpu()
    related = torch.zeros(RELATIONS, batch.num_nodes, batch.num_nodes)
    related[batch.edge_type.cpu(), receivers, senders] = 1
    related = related.to(device)
    joined = related.sum(dim=0)
    together = (batch.batch[:, None] == batch.batch).float()
    layers: Any = torch.nn.ModuleList(
        [
            ContextRNN(WIDTH, WIDTH),
            GraphTransformer(WIDTH, HEADS),
            CrossModalAttention(WIDTH, HEADS),
            RGCNConv(WIDTH, WIDTH, RELATIONS),
            GraphConv(WIDTH),
            TemporalAttention(WIDTH, WIDTH),
            OneDnnLinear(WIDTH, SMALLEST_PRODUCT // WIDTH // batch.num_nodes + 1),
        ]
    ).to(device)
    rnn, unimodal, cross, rgcn, conv, temporal, wide = layers
    means = related / related.sum(dim=2, keepdim=True).clamp(min=1)

    def attend(layer: Any, x: Tensor, value: Tensor, mask: Tensor, heads: int) -> Tensor:
        query, key, value = (
            part.unflatten(1, (heads, -1)).transpose(0, 1)
            for part in (layer.query(x), layer.key(x), value)
        )
        weights = (query @ key.mT / query.shape[2] ** 0.5).exp() * mask
        weights = weights / (weights.sum(dim=2, keepdim=True) + ~mask.any(dim=1, keepdim=True))
        return (weights @ value).transpose(0, 1).flatten(1)

    yield (
        "context",
        lambda x: rnn(x, lengths),
        lambda x: torch.cat([rnn.rnn(part)[0] for part in x.split(lengths.tolist())]),
    )
    yield (
        "graph transformer",
        lambda x: unimodal(x, graph),
        lambda x: (
            unimodal.root(x)
            + sum(attend(unimodal, x, unimodal.value(x), mask, HEADS) for mask in related)
            / RELATIONS
        ),
    )
    yield (
        "cross-modal attention",
        lambda x: cross(x, x, graph),
        lambda x: x + cross.out(attend(cross, x, cross.value(x), joined, HEADS)),
    )
    yield (
        "RGCN",
        lambda x: rgcn(x, graph),
        lambda x: rgcn.root(x) + (means @ x @ rgcn.weight).sum(0),
    )
    yield (
        "GraphConv",
        lambda x: conv(x, graph),
        lambda x: conv.root(x) + conv.neighbours(joined @ x),
    )
    yield (
        "temporal attention",
        lambda x: temporal(x, lengths),
        lambda x: x + attend(temporal, x, x, together, 1),
    )
    yield "linear", wide, lambda x: x @ wide.weight.T + wide.bias
