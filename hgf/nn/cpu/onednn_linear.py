"""Linear layers whose large products run on oneDNN, forwards and backwards.

PyTorch gives fp32 products to MKL, which leaves half of the width of an AMD core with AVX-512
unused. Only private calls of PyTorch's reach oneDNN with them, and those lose on other CPUs.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hgf.compute.runtime import switch

# oneDNN compiles a kernel for each new shape, which fewer multiplications than this do not repay.
SMALLEST_PRODUCT = 2**24
PRIVATE_CALLS = ("_linear_pointwise", "_reorder_linear_weight")
_OPERANDS = ContextVar("operands", default=torch.float32)


def onednn_gains() -> bool:
    """Whether large products go to oneDNN. `HGF_ONEDNN=0` turns that off."""
    return switch("HGF_ONEDNN") and _cpu_gains()


@cache
def _cpu_gains() -> bool:
    return (
        "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and all(hasattr(torch.ops.mkldnn, call) for call in PRIVATE_CALLS)
    )


@contextmanager
def bf16_products() -> Iterator[None]:
    """Run `linear`'s large products in bf16. Autocast would compile a kernel for small ones too."""
    token = _OPERANDS.set(torch.bfloat16)
    try:
        yield
    finally:
        _OPERANDS.reset(token)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As `torch.nn.functional.linear`."""
    if (
        x.is_cpu
        and x.dtype == torch.float32
        and x.numel() * len(weight) >= SMALLEST_PRODUCT
        and not torch.is_autocast_enabled("cpu")
    ):
        if onednn_gains():
            return _OneDnnProduct.apply(x.flatten(0, -2), weight, bias).unflatten(0, x.shape[:-1])
        with torch.autocast("cpu", torch.bfloat16, enabled=_OPERANDS.get() == torch.bfloat16):
            return functional.linear(x, weight, bias).float()
    return functional.linear(x, weight, bias)


def project(x: Tensor, *layers: nn.Linear) -> Sequence[Tensor]:
    """Apply each of `layers` to `x`. One large product is faster than several small ones."""
    weight = torch.cat([layer.weight for layer in layers])
    bias = torch.cat(
        [x.new_zeros(len(layer.weight)) if layer.bias is None else layer.bias for layer in layers]
    )
    return linear(x, weight, bias).split([layer.out_features for layer in layers], dim=-1)


class OneDnnLinear(nn.Linear):
    """`nn.Linear`, computed by `linear`."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def use_onednn(model: nn.Module) -> None:
    """Make each plain `nn.Linear` of `model` a `OneDnnLinear`, with the same weights."""
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = OneDnnLinear


class _OneDnnProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        x = x.to(_OPERANDS.get())
        weight = weight.to(_OPERANDS.get())
        ctx.save_for_backward(x, weight)
        return product(x, weight, None if bias is None else bias.to(x.dtype))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        for_x, for_weight, for_bias = ctx.needs_input_grad
        operand = gradient.to(x.dtype)
        return (
            product(operand, weight.T) if for_x else None,
            _outer_sum(operand, x) if for_weight else None,
            gradient.sum(dim=0) if for_bias else None,
        )


def _outer_sum(left: Tensor, right: Tensor) -> Tensor:
    """`left.T @ right`. oneDNN must copy one of them transposed, so it is given the narrower."""
    if left.shape[1] > right.shape[1]:
        return product(right.T, left.T).T
    return product(left.T, right.T)


def product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`x @ weight.T + bias` on oneDNN, as fp32 and with no gradient."""
    # With any other strides, oneDNN falls back on a kernel that is hundreds of times slower.
    if not (weight.is_mkldnn or weight.T.is_contiguous()):
        weight = weight.contiguous()
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "").float()
