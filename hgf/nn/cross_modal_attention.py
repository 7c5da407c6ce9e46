"""Attention from one modality to another, over the utterances nearby."""

import torch
from torch import Tensor, nn

from hgf.nn.neighbourhood import Neighbourhood, split_heads


class CrossModalAttention(nn.Module):
    """`c_i = b_i + O Σ_{j in N(i)} softmax_j(Q a_i · K b_j / √(width / heads)) V b_j`.

    Call it with `a`, the nodes that ask, `b`, the nodes that answer, and the `Neighbourhood`.

    Args:
        width: The width of `a`, `b` and the result.
        heads: How many attention heads share that width.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # A bias here would cancel in the softmax.
        self.value = nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def forward(self, asking: Tensor, answering: Tensor, graph: Neighbourhood) -> Tensor:
        query = split_heads(graph.receivers(self.query(asking)), self.heads)
        key = split_heads(graph.senders(self.key(answering)), self.heads)
        value = split_heads(graph.senders(self.value(answering)), self.heads)
        scores = query @ key.transpose(2, 3) / query.shape[-1] ** 0.5
        # Not -inf: a padding row has no edge at all, and would become NaN.
        scores = scores.masked_fill(~graph.joined[:, None], torch.finfo(scores.dtype).min)
        heard = graph.merge((scores.softmax(dim=3) @ value).transpose(1, 2))
        return answering + self.out(heard)
