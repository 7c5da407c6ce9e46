"""Which utterances are joined, and by which of the eight relations."""

from collections.abc import Sequence

import torch
from torch import Tensor

RELATIONS = 8


def number_speakers(names: Sequence[str]) -> Tensor:
    """Number speakers by first appearance. Any other order could leak their names or genders."""
    numbers: dict[str, int] = {}
    return torch.tensor([numbers.setdefault(name.casefold(), len(numbers)) for name in names])


def crosses_speakers(relation: Tensor) -> Tensor:
    """1 where an edge of this relation joins two speakers, else 0."""
    return relation // 2 % 2


def reach_of(edge_index: Tensor) -> int:
    """How far apart two joined utterances are at most."""
    return int(edge_index.diff(dim=0).abs().max())


def build_edges(speakers: Tensor, window: int | None) -> tuple[Tensor, Tensor]:
    """One dialogue's edges, as `(2, edges)` of sender j and receiver i, and each one's relation.

    The relation is `4 [s(i) > 0] + 2 [s(j) != s(i)] + [j >= i]`.

    Args:
        speakers: Each utterance's speaker `s`, from `number_speakers`.
        window: The greatest `|i - j|` that is joined. None joins every pair.
    """
    length = len(speakers)
    reach = length - 1 if window is None else min(window, length - 1)
    i = torch.arange(length).repeat_interleave(2 * reach + 1)
    j = i + torch.arange(-reach, reach + 1).repeat(length)
    inside = (j >= 0) & (j < length)
    i = i[inside]
    j = j[inside]
    relations = 4 * (speakers[i] > 0) + 2 * (speakers[j] != speakers[i]) + (j >= i)
    return torch.stack([j, i]), relations
