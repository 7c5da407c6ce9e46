"""Attention from one sequence of nodes to another, over the whole dialogue."""

from torch import Tensor, nn

from hgf.nn.temporal_attention import attend_within_dialogues


class DialogueAttention(nn.Module):
    """`O Σ_j softmax_j(Q a_i · K b_j / √(width / heads)) V b_j`, over `i`'s dialogue.

    Call it with `a`, the nodes that ask, `b`, the nodes that answer, and `batch.lengths`.

    Args:
        width: The width of `a`, `b` and the result.
        heads: How many attention heads share that width.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width, bias=False)
        self.out = nn.Linear(width, width)

    def forward(self, asking: Tensor, answering: Tensor, lengths: Tensor) -> Tensor:
        key, value = self.key_value(answering).chunk(2, dim=1)
        query = self.query(asking)
        return self.out(attend_within_dialogues(query, key, value, lengths, self.heads))
