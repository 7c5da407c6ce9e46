"""Attention over the whole dialogue: equations 12 to 14."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from hgf.nn.cpu.onednn_linear import project
from hgf.nn.neighbourhood import split_heads
from hgf.nn.padding import Padding

LONGEST_PADDED = 40  # Past this, padding costs a CPU more than a loop over dialogues does.
LONGEST_UNFUSED = 256
LONGEST_SPAN = 3000  # Attention's time grows with its span squared.
NEGLIGIBLE = 25.0  # A score this far below the best has a weight that rounding would lose.


def attend_within_dialogues(
    query: Tensor, key: Tensor, value: Tensor, lengths: Tensor, heads: int = 1
) -> Tensor:
    """`Σ_j softmax_j(q_i · k_j / √(key width / heads)) v_j`, over `i`'s dialogue.

    All are `(nodes, width)`. With one head, values may be any multiple as wide as keys.
    Training cuts a dialogue past `LONGEST_SPAN` into equal parts, which do not see each other.
    """
    if torch.is_grad_enabled() and lengths.max() > LONGEST_SPAN:
        dialogues = torch.arange(len(query)).split(lengths.tolist())
        spans = [
            len(p) for d in dialogues for p in d.tensor_split(math.ceil(len(d) / LONGEST_SPAN))
        ]
        lengths = torch.tensor(spans)
    if query.is_cpu and LONGEST_PADDED < lengths.max() <= LONGEST_UNFUSED:
        parts = (
            split_heads(x[None], heads).split(lengths.tolist(), 2) for x in (query, key, value)
        )
        heard = torch.cat([_direct(*part) for part in zip(*parts, strict=True)], dim=2)
        return heard[0].transpose(0, 1).flatten(1)
    padding = Padding(lengths, query.device)
    query, key, value = (split_heads(padding.pad(x), heads) for x in (query, key, value))
    attend = _fused if lengths.max() > LONGEST_UNFUSED else _direct
    return padding.unpad(attend(query, key, value, padding.occupied[:, None, None]).transpose(1, 2))


def _direct(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None) -> Tensor:
    scores = query @ key.mT / query.shape[3] ** 0.5
    if mask is not None:
        scores = scores.masked_fill(~mask, -torch.inf)
    # Left in, such weights become subnormal numbers, which make a CPU's products ten times slower.
    negligible = scores < scores.detach().amax(dim=3, keepdim=True) - NEGLIGIBLE
    return scores.masked_fill(negligible, -torch.inf).softmax(dim=3) @ value


def _fused(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    """It never holds the length x length matrix, but it wants values as wide as keys.

    So wider values go through as slices that share one query and key.
    """
    slices = value.unflatten(3, (-1, key.shape[3])).movedim(3, 2).flatten(1, 2)
    query, key = query.expand_as(slices), key.expand_as(slices)
    return functional.scaled_dot_product_attention(query, key, slices, mask)


class TemporalAttention(nn.Module):
    """`z_i = m_i + Σ_j softmax_j(U m_i · V m_j / √key_width) m_j`, over `i`'s dialogue.

    In and out are `(nodes, width)`, and `width` is a multiple of `key_width`.
    """

    def __init__(self, width: int, key_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, key_width, bias=False)
        self.key = nn.Linear(width, key_width, bias=False)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        query, key = project(x, self.query, self.key)
        return x + attend_within_dialogues(query, key, x, lengths)
