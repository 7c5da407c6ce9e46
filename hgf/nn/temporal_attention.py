"""Attention over the whole dialogue: equations 12 to 14."""

from torch import Tensor, nn
from torch.nn import functional

from hgf.nn.neighbourhood import split_heads
from hgf.nn.padding import Padding

LONGEST_UNFUSED = 256


def attend_within_dialogues(
    query: Tensor, key: Tensor, value: Tensor, lengths: Tensor, heads: int = 1
) -> Tensor:
    """`Σ_j softmax_j(q_i · k_j / √(key width / heads)) v_j`, over `i`'s dialogue.

    All are `(nodes, width)`. With one head, values may be any multiple as wide as keys.
    """
    padding = Padding(lengths, query.device)
    # The fused kernel never holds the length x length matrix, but it wants values as wide as
    # keys. So in a long dialogue, wider values go through as slices that share one query and key.
    slices = value.shape[1] // key.shape[1] if lengths.max() > LONGEST_UNFUSED else 1
    value = split_heads(padding.pad(value), heads * slices)
    query, key = (
        split_heads(padding.pad(x), heads).expand(-1, heads * slices, -1, -1) for x in (query, key)
    )
    mask = padding.occupied[:, None, None]
    heard = functional.scaled_dot_product_attention(query, key, value, mask)
    return padding.unpad(heard.transpose(1, 2))


class TemporalAttention(nn.Module):
    """`z_i = m_i + Σ_j softmax_j(U m_i · V m_j / √key_width) m_j`, over `i`'s dialogue.

    In and out are `(nodes, width)`, and `width` is a multiple of `key_width`.
    """

    def __init__(self, width: int, key_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, key_width, bias=False)
        self.key = nn.Linear(width, key_width, bias=False)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        return x + attend_within_dialogues(self.query(x), self.key(x), x, lengths)
