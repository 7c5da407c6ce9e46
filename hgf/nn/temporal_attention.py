"""Attention over the whole dialogue: equations 12 to 14."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from hgf.nn.cpu.onednn_linear import project
from hgf.nn.neighbourhood import split_heads
from hgf.nn.padding import Padding

LONGEST_PADDED = 40  # Past this, padding costs a CPU more than a loop over dialogues does.
LONGEST_UNFUSED = 256  # Past this, the matrix of scores takes too much memory.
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
        lengths = _in_spans(lengths)
    longest = int(lengths.max())
    if query.is_cpu and LONGEST_PADDED < longest <= LONGEST_UNFUSED:
        return _one_by_one(query, key, value, lengths.tolist(), heads)
    padding = Padding(lengths, query.device)
    query = split_heads(padding.pad(query), heads)
    key = split_heads(padding.pad(key), heads)
    value = split_heads(padding.pad(value), heads)
    attend = _fused if longest > LONGEST_UNFUSED else _direct
    heard = attend(query, key, value, padding.occupied[:, None, None])
    return padding.unpad(heard.transpose(1, 2))


def _in_spans(lengths: Tensor) -> Tensor:
    """The lengths after each dialogue is cut into equal parts of at most `LONGEST_SPAN`."""
    spans: list[int] = []
    for length in lengths.tolist():
        parts = torch.arange(length).tensor_split(math.ceil(length / LONGEST_SPAN))
        spans += map(len, parts)
    return torch.tensor(spans)


def _one_by_one(
    query: Tensor, key: Tensor, value: Tensor, lengths: list[int], heads: int
) -> Tensor:
    """Attention in one dialogue after another, which needs no padding."""
    queries = split_heads(query[None], heads).split(lengths, dim=2)
    keys = split_heads(key[None], heads).split(lengths, dim=2)
    values = split_heads(value[None], heads).split(lengths, dim=2)
    heard = [_direct(q, k, v) for q, k, v in zip(queries, keys, values, strict=True)]
    return torch.cat(heard, dim=2)[0].transpose(0, 1).flatten(1)


def _direct(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None) -> Tensor:
    """Attention by plain products, on `(dialogues, heads, length, width)`."""
    scores = query @ key.mT / query.shape[3] ** 0.5
    if mask is not None:
        scores = scores.masked_fill(~mask, -torch.inf)
    # Left in, such weights become subnormal numbers, which make a CPU's products ten times slower.
    negligible = scores < scores.detach().amax(dim=3, keepdim=True) - NEGLIGIBLE
    return scores.masked_fill(negligible, -torch.inf).softmax(dim=3) @ value


def _fused(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    """Attention by PyTorch's fused kernel, which never holds the whole matrix of scores.

    That kernel wants values as wide as keys, so wider ones go through it as slices.
    """
    slices = value.unflatten(3, (-1, key.shape[3])).movedim(3, 2).flatten(1, 2)
    query = query.expand_as(slices)
    key = key.expand_as(slices)
    return functional.scaled_dot_product_attention(query, key, slices, mask)


class TemporalAttention(nn.Module):
    """`z_i = m_i + Σ_j softmax_j(U m_i · V m_j / √key_width) m_j`, over `i`'s dialogue.

    Call it with the nodes and `batch.lengths`.

    Args:
        width: The width of the nodes, in and out. It must be a multiple of `key_width`.
        key_width: The width of the queries and keys.
    """

    def __init__(self, width: int, key_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, key_width, bias=False)
        self.key = nn.Linear(width, key_width, bias=False)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        query, key = project(x, self.query, self.key)
        return x + attend_within_dialogues(query, key, x, lengths)
