"""The relational graph convolution of Schlichtkrull et al. (2018): equation 4."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hgf.nn.cpu.onednn_linear import linear
from hgf.nn.neighbourhood import Neighbourhood


class RGCNConv(nn.Module):
    """`h'_i = W_root h_i + b + Σ_r mean_{j in N_r(i)} W_r h_j`.

    Args:
        in_width: The width of the nodes that come in.
        out_width: The width of the result.
        relations: How many relations `r` there are. Each has its own `W_r`.
    """

    def __init__(self, in_width: int, out_width: int, relations: int) -> None:
        super().__init__()
        self.root = nn.Linear(in_width, out_width)
        bound = (6 / (in_width + out_width)) ** 0.5
        self.weight = nn.Parameter(
            torch.empty(relations, in_width, out_width).uniform_(-bound, bound)
        )

    def forward(self, x: Tensor, graph: Neighbourhood, weights: Tensor | None = None) -> Tensor:
        """Convolve `x` over `graph`. `weights`, as `(blocks, receivers, senders)`, scale edges."""
        # One product gives every node's message under every relation; each edge picks one.
        messages = linear(x, self.weight.mT.flatten(0, 1)).view(-1, self.root.out_features)
        picked = graph.sender_numbers * graph.relations + graph.relation.clamp(min=0)
        shares = graph.joined / graph.alike
        if weights is not None:
            shares = shares * weights
        return self.root(x) + functional.embedding_bag(
            graph.merge(picked),
            messages.float(),
            mode="sum",
            per_sample_weights=graph.merge(shares).float(),
        )
