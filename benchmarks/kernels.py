"""The two operations that hgf does not leave to PyTorch's defaults, forwards and backwards."""

import torch
from torch import nn

from benchmarks.timing import side_by_side
from hgf.compute.device import computing
from hgf.nn.cpu.onednn_linear import OneDnnLinear
from hgf.nn.quick_dropout import QuickDropout

TOKENS, WIDTH, ROUNDS = 512, 768, 25


def linear() -> dict[str, float]:
    return _against(nn.Linear(WIDTH, 4 * WIDTH), OneDnnLinear(WIDTH, 4 * WIDTH))


def dropout() -> dict[str, float]:
    return _against(nn.Dropout(0.1), QuickDropout(0.1))


@computing()
def _against(stock: nn.Module, own: nn.Module) -> dict[str, float]:
    x = torch.randn(TOKENS, WIDTH, requires_grad=True)
    theirs, ours = side_by_side(
        lambda: stock(x).square().sum().backward(),
        lambda: own(x).square().sum().backward(),
        rounds=ROUNDS,
    )
    return {"stock_seconds": theirs, "our_seconds": ours, "ratio": theirs / ours}
