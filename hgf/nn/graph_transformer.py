"""The unimodal graph's layer: equations 2 and 3."""

import torch
from torch import Tensor, nn

from hgf.nn.cpu.onednn_linear import project
from hgf.nn.neighbourhood import NO_EDGE, Neighbourhood, split_heads


class GraphTransformer(nn.Module):
    """`h'_i = W1 h_i + mean_r Σ_{j in N_r(i)} θ_ij W2 h_j`.

    For each head, `θ_ij` is the softmax of `W3 h_i · W4 h_j / √(width / heads)` over the
    neighbours of one relation `r`. A relation with no neighbour adds zero. Call it with the nodes
    and the `Neighbourhood`.

    Args:
        width: The width of the nodes, in and out.
        heads: How many attention heads share that width.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.root = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # A bias here would cancel in the softmax.

    def forward(self, x: Tensor, graph: Neighbourhood) -> Tensor:
        root, query, key, value = project(x, self.root, self.query, self.key, self.value)
        query = split_heads(graph.receivers(query), self.heads)
        key = split_heads(graph.senders(key), self.heads)
        value = split_heads(graph.senders(value), self.heads)
        scores = (query @ key.transpose(2, 3)).float() / query.shape[-1] ** 0.5
        attention = _softmax_within_relations(scores, graph).to(value.dtype)
        return root + graph.merge((attention @ value).transpose(1, 2)) / graph.relations


def _softmax_within_relations(scores: Tensor, graph: Neighbourhood) -> Tensor:
    """A softmax over each receiver's senders, taken apart for each relation."""
    # Pairs with no edge form a group of their own, so no divisor is ever zero.
    group = (graph.relation - NO_EDGE)[:, None].expand_as(scores)
    zeros = scores.new_zeros(*scores.shape[:3], graph.relations + 1)
    with torch.no_grad():
        highest = zeros.scatter_reduce(3, group, scores, "amax", include_self=False)
    weights = (scores - highest.gather(3, group)).exp()
    totals = zeros.scatter_add(3, group, weights).gather(3, group)
    return weights / totals * graph.joined[:, None]
