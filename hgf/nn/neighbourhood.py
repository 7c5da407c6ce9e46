"""A batch's edges as masks over padded blocks, so that layers are dense matrix products."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

NO_EDGE = -1
MIN_BLOCK = 8


@dataclass(frozen=True)
class Neighbourhood:
    """A batch's edges, as the graph layers take them. `neighbourhood_of(batch)` makes one.

    Edges join only nodes that are near each other, so they lie in a band of the adjacency matrix.
    The band is cut into blocks of receivers. Each block sees its own nodes and `reach` more on
    either side, so memory grows with nodes times reach, and never with nodes squared.

    Args:
        relation: `(blocks, receivers, senders)`, each pair's relation, or `NO_EDGE`.
        relations: How many relations there are.
        nodes: How many nodes there are.
        reach: The greatest distance that an edge spans.
    """

    relation: Tensor
    relations: int
    nodes: int
    reach: int

    @classmethod
    def from_edges(
        cls, edge_index: Tensor, edge_type: Tensor, nodes: int, relations: int, reach: int
    ) -> "Neighbourhood":
        """Make one from `(2, edges)` of senders and receivers, and each edge's relation."""
        j, i = edge_index
        size = max(MIN_BLOCK, reach)
        relation = edge_type.new_full((math.ceil(nodes / size), size, size + 2 * reach), NO_EDGE)
        block = i // size
        relation[block, i - block * size, j - block * size + reach] = edge_type
        return cls(relation, relations, nodes, reach)

    def without_relations(self) -> "Neighbourhood":
        """The same edges, all of one relation."""
        return replace(self, relation=self.relation.clamp(max=0), relations=1)

    @cached_property
    def joined(self) -> Tensor:
        """`(blocks, receivers, senders)`: whether there is an edge."""
        return self.relation != NO_EDGE

    @property
    def alike(self) -> Tensor:
        """`(blocks, receivers, senders)`: how many of the receiver's pairs have this relation."""
        group = self.relation - NO_EDGE
        counts = group.new_zeros(*group.shape[:2], self.relations + 1)
        return counts.scatter_add_(2, group, torch.ones_like(group)).gather(2, group)

    @property
    def sender_numbers(self) -> Tensor:
        """`(blocks, 1, senders)`: each sender's node. Padding repeats the first or the last."""
        blocks, size, senders = self.relation.shape
        numbers = torch.arange(-self.reach, blocks * size + self.reach, device=self.relation.device)
        return numbers.clamp(0, self.nodes - 1).unfold(0, senders, size)[:, None]

    def receivers(self, x: Tensor) -> Tensor:
        """`(nodes, width)` to `(blocks, receivers, width)`."""
        blocks, size, _ = self.relation.shape
        return functional.pad(x, (0, 0, 0, blocks * size - self.nodes)).view(blocks, size, -1)

    def senders(self, x: Tensor) -> Tensor:
        """`(nodes, width)` to `(blocks, senders, width)`."""
        blocks, size, _ = self.relation.shape
        return _Overlapping.apply(x, blocks, size, self.reach)

    def merge(self, blocked: Tensor) -> Tensor:
        """`(blocks, receivers, ...)` back to `(nodes, width)`."""
        return blocked.flatten(0, 1)[: self.nodes].flatten(1)


class _Overlapping(torch.autograd.Function):
    """Blocks of `size` rows with `reach` more on either side, as a view of one padded copy."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, blocks: int, size: int, reach: int) -> Tensor:
        ctx.nodes = len(x)
        ctx.size = size
        ctx.reach = reach
        padded = functional.pad(x, (0, 0, reach, blocks * size + reach - len(x)))
        return padded.unfold(0, size + 2 * reach, size).mT

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        before, own, after = gradient.split([ctx.reach, ctx.size, ctx.reach], dim=1)
        total = own.clone(memory_format=torch.contiguous_format)
        total[:-1, ctx.size - ctx.reach :].add_(before[1:])
        total[1:, : ctx.reach].add_(after[:-1])
        return total.flatten(0, 1)[: ctx.nodes], None, None, None


def split_heads(blocked: Tensor, heads: int) -> Tensor:
    """`(blocks, nodes, width)` to `(blocks, heads, nodes, width / heads)`."""
    return blocked.unflatten(-1, (heads, -1)).transpose(1, 2)
