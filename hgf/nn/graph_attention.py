"""Graph attention on PyTorch Geometric: GAT (Veličković et al., 2018), GATv2 (Brody et al., 2022).

Both layers take `(nodes, width)` and a `(2, edges)` list of senders `j` and receivers `i`, and give
`(nodes, width)`. Importing this module takes seconds, so only the models that need it do.
"""

from typing import Any

import torch
from torch import Tensor, nn

from hgf.compute.geometric import import_geometric

geometric = import_geometric()


class GAT(nn.Module):
    """`h'_i = b + Σ_j softmax_j(LeakyReLU(a · W h_j + a' · W h_i)) W h_j`.

    Args:
        width: The width of the nodes, in and out.
        heads: How many attention heads share that width.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.conv = geometric.nn.GATConv(width, width // heads, heads, add_self_loops=False)
        _start_small(self.conv.lin.weight)
        self.register_load_state_dict_pre_hook(_migrate_gat)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        return self.conv(x, edges)


class GATv2(nn.Module):
    """`h'_i = b + Σ_j softmax_j(a · LeakyReLU(W h_j + W' h_i + e_ij)) W h_j`.

    Args:
        width: The width of the nodes, in and out.
        heads: How many attention heads share that width.
        types: How many types of edge there are. Each has a learnt vector `e_ij`, and `forward`
            then needs each edge's type. With 0, edges have none.
    """

    def __init__(self, width: int, heads: int, types: int = 0) -> None:
        super().__init__()
        self.types = types
        self.conv = geometric.nn.GATv2Conv(width, width // heads, heads, add_self_loops=False)
        _start_small(self.conv.lin_l.weight)
        _start_small(self.conv.lin_r.weight)
        nn.init.zeros_(self.conv.lin_r.bias)
        if types:
            # Looking a type up is faster than the linear layer on one-hot rows that it replaces.
            self.conv.lin_edge = nn.Embedding(types, width)
        self.register_load_state_dict_pre_hook(_migrate_gatv2)

    def forward(self, x: Tensor, edges: Tensor, edge_type: Tensor | None = None) -> Tensor:
        if self.types and edge_type is None:
            raise ValueError(f"This GATv2 has {self.types} types of edge, so it needs edge_type.")
        return self.conv(x, edges, edge_type if self.types else None)


def _start_small(weight: Tensor) -> None:
    """Start as `nn.Linear` does. From PyTorch Geometric's larger weights, a stack learns worse."""
    bound = weight.shape[1] ** -0.5
    nn.init.uniform_(weight, -bound, bound)


def _migrate_gat(_layer: GAT, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Rename the weights of a layer that hgf 0.2 stored."""
    if prefix + "sending" not in weights:
        return
    weights[prefix + "conv.lin.weight"] = weights.pop(prefix + "project.weight")
    weights[prefix + "conv.att_src"] = weights.pop(prefix + "sending")[None]
    weights[prefix + "conv.att_dst"] = weights.pop(prefix + "receiving")[None]
    weights[prefix + "conv.bias"] = weights.pop(prefix + "bias")


def _migrate_gatv2(layer: GATv2, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Rename the weights of a layer that hgf 0.2 stored. It had two biases fewer, so they are 0."""
    if prefix + "scorer" not in weights:
        return
    bias = weights.pop(prefix + "send.bias")
    weights[prefix + "conv.lin_l.weight"] = weights.pop(prefix + "send.weight")
    weights[prefix + "conv.lin_l.bias"] = bias
    weights[prefix + "conv.lin_r.weight"] = weights.pop(prefix + "receive.weight")
    weights[prefix + "conv.lin_r.bias"] = torch.zeros_like(bias)
    weights[prefix + "conv.att"] = weights.pop(prefix + "scorer")[None]
    weights[prefix + "conv.bias"] = torch.zeros_like(bias)
    if layer.types:
        weights[prefix + "conv.lin_edge.weight"] = weights.pop(prefix + "types.weight")
