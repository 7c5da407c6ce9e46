"""Graph attention along a list of edges: GAT (Veličković et al., 2018), GATv2 (Brody et al., 2022).

Both take `(nodes, width)` and `(2, edges)` of senders `j` and receivers `i`. Heads split the width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

SLOPE = 0.2


class GAT(nn.Module):
    """`h'_i = b + Σ_j softmax_j(LeakyReLU(a · W h_j + a' · W h_i)) W h_j`."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width, bias=False)
        self.sending, self.receiving = _scorer(width, heads), _scorer(width, heads)
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        j, i = edges
        x = self.project(x).unflatten(1, self.sending.shape)
        sent, received = (x * self.sending).sum(dim=2), (x * self.receiving).sum(dim=2)
        scores = functional.leaky_relu(sent.index_select(0, j) + received.index_select(0, i), SLOPE)
        return _gather(scores, x.index_select(0, j), i, len(x)) + self.bias


class GATv2(nn.Module):
    """`h'_i = Σ_j softmax_j(a · LeakyReLU(W h_j + W' h_i + e_ij)) W h_j`.

    `e_ij` is a learnt vector for the edge's type, where there are `types`.
    """

    def __init__(self, width: int, heads: int, types: int = 0) -> None:
        super().__init__()
        self.send, self.receive = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.scorer = _scorer(width, heads)
        self.types = nn.Embedding(types, width) if types else None

    def forward(self, x: Tensor, edges: Tensor, edge_type: Tensor | None = None) -> Tensor:
        j, i = edges
        sent = self.send(x).index_select(0, j)
        met = sent + self.receive(x).index_select(0, i)
        if self.types is not None:
            met = met + self.types(edge_type)
        # One product scores every head.
        scores = functional.leaky_relu(met, SLOPE) @ torch.block_diag(*self.scorer).T
        return _gather(scores, sent.unflatten(1, self.scorer.shape), i, len(x))


def _scorer(width: int, heads: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, width // heads)))


def _gather(scores: Tensor, messages: Tensor, receivers: Tensor, nodes: int) -> Tensor:
    """Each node's `(edges, heads, width)` messages, weighed by a softmax of `(edges, heads)`."""
    scores = scores.float()
    zeros = scores.new_zeros(nodes, scores.shape[1])
    places = receivers[:, None].expand_as(scores)
    highest = zeros.scatter_reduce(0, places, scores.detach(), "amax", include_self=False)
    weights = (scores - highest.index_select(0, receivers)).exp()
    weights = weights / zeros.index_add(0, receivers, weights).index_select(0, receivers)
    weighed = (weights[..., None] * messages).flatten(1)
    return weighed.new_zeros(nodes, weighed.shape[1]).index_add_(0, receivers, weighed)
