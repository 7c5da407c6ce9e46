"""A GRU's walk through time, with its gradient written out.

On a CPU, PyTorch's own spends most of its time recording small operations for autograd, and its
backward pass grows with length squared. Here a step back is four operations for both directions.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

# The steps' small tensors are joined this often, since thousands of them slow each allocation.
STRETCH = 256


class GRUSteps(torch.autograd.Function):
    """From `(directions, rows, 3 * width)` of `W_i x + b_i` to `(directions, rows, width)` states.

    Rows are packed: `sizes[t]` sequences, longest first, are still running at step `t`. `weight`
    and `bias` are each direction's hidden-to-hidden ones, with gates in PyTorch's order.
    """

    @staticmethod
    def forward(ctx: Any, given: Tensor, weight: Tensor, bias: Tensor, sizes: list[int]) -> Tensor:
        directions, _, width = weight.shape
        state = given.new_zeros(directions, sizes[0], width)
        transposed = weight.mT.contiguous()
        bias = bias[:, None]
        steps = []
        stretches = []
        # In PyTorch's terms, `gates` are r and z, `offered` is W_hn h + b_hn, and `new` is n.
        for step, now in enumerate(given.split(sizes, dim=1), start=1):
            before = state[:, : now.shape[1]]
            recalled = torch.baddbmm(bias, before, transposed)
            gates = (now[..., :-width] + recalled[..., :-width]).sigmoid_()
            offered = recalled[..., -width:]
            new = torch.addcmul(now[..., -width:], gates[..., :width], offered).tanh_()
            state = torch.lerp(new, before, gates[..., width:])
            steps.append((state, before, gates, offered, new))
            if step % STRETCH == 0:
                stretches.append(_joined(steps))
                steps.clear()
        states, *kept = _joined([*stretches, *steps])
        ctx.save_for_backward(weight, *kept)
        ctx.sizes = sizes
        return states

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        weight, before, gates, offered, new = ctx.saved_tensors
        reset, update = gates.chunk(2, dim=2)
        # A state's slope along each gate's input does not depend on later steps.
        by_new = (1 - update) * (1 - new * new)
        by_offered = by_new * reset
        by_reset = by_offered * offered * (1 - reset)
        by_update = (before - new) * update * (1 - update)
        recalled = torch.stack([by_reset, by_update, by_offered], dim=2)
        states = gradient.clone(memory_format=torch.contiguous_format)
        steps = zip(
            states.split(ctx.sizes, dim=1),
            recalled.split(ctx.sizes, dim=1),
            update.split(ctx.sizes, dim=1),
            strict=True,
        )
        # Each step adds the gradient that the next one carried back, and then carries its own.
        carried = states[:, :0]
        for state, slopes, carry in reversed(list(steps)):
            state[:, : carried.shape[1]].add_(carried)
            slopes.mul_(state[:, :, None])
            carried = (state * carry).baddbmm_(slopes.flatten(2), weight)
        recalled = recalled.flatten(2)
        given = torch.cat([recalled[..., : gates.shape[2]], by_new * states], dim=2)
        return given, recalled.mT @ before, recalled.sum(dim=1), None


def _joined(steps: Sequence[Sequence[Tensor]]) -> list[Tensor]:
    """Join the steps' first tensors into one, their second tensors into another, and so on."""
    return [torch.cat(column, dim=1) for column in zip(*steps, strict=True)]
