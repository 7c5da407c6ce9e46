"""A Transformer's linear layers and attention on oneDNN, for prediction. They have no gradient."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from hgf.nn.cpu import onednn_linear
from hgf.nn.cpu.onednn_linear import product

# With fewer tokens, a text does not repay the two kernels that are compiled for its length.
SHORTEST_ATTENDED = 192


def fixed_linear(weight: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    """A linear layer whose input and result have the type of `weight`.

    Where oneDNN runs it, the weight is put in oneDNN's order once, and not in every call.
    """
    if not onednn_linear.onednn_gains():
        return partial(functional.linear, weight=weight, bias=bias)
    ordered = torch.ops.mkldnn._reorder_linear_weight(weight)

    def layer(x: Tensor) -> Tensor:
        if torch.is_autocast_enabled("cpu"):
            return functional.linear(x, ordered.to_dense(), bias)
        return torch.ops.mkldnn._linear_pointwise(x, ordered, bias, "none", [], "")

    return layer


def attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """Scaled dot-product attention within one text. All are `(tokens, heads, width)`."""
    query = query.transpose(0, 1)
    key = key.transpose(0, 1)
    value = value.transpose(0, 1)
    repays = query.dtype == torch.float32 and query.shape[1] >= SHORTEST_ATTENDED
    if not (repays and onednn_linear.onednn_gains()):
        heard = functional.scaled_dot_product_attention(query[None], key[None], value[None])
        return heard[0].transpose(0, 1)
    heads = zip(query * query.shape[2] ** -0.5, key, value.contiguous(), strict=True)
    return torch.stack([product(product(q, k).softmax(dim=1), v.T) for q, k, v in heads], dim=1)
