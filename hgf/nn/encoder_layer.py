"""A Transformer's layer over each dialogue."""

from torch import Tensor, nn

from hgf.nn.feed_forward import feed_forward
from hgf.nn.temporal_attention import attend_within_dialogues


class EncoderLayer(nn.Module):
    """PyTorch's `TransformerEncoderLayer` over each dialogue. It adds no positions.

    Call it with the nodes and `batch.lengths`.

    Args:
        width: The width of the nodes, in and out.
        heads: How many attention heads share that width.
        dropout: The dropout after attention, and within the feed-forward block.
    """

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))
        self.feed_forward = feed_forward(width, 4 * width, width, dropout)
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        query, key, value = self.query_key_value(x).chunk(3, dim=1)
        return self.update(x, attend_within_dialogues(query, key, value, lengths, self.heads))

    def update(self, x: Tensor, heard: Tensor) -> Tensor:
        """The rest of the layer, given the nodes `x` and what their attention `heard`."""
        x = self.norms[0](x + self.out(heard))
        return self.norms[1](x + self.feed_forward(x))
