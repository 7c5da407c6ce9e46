"""A linear layer on oneDNN against PyTorch's own, forwards and backwards."""

import torch
from torch import nn

from benchmarks.timing import side_by_side
from hgf.compute.device import computing
from hgf.nn.cpu.onednn_linear import OneDnnLinear

TOKENS = 512
WIDTH = 768
ROUNDS = 25


@computing()
def linear() -> dict[str, float]:
    stock = nn.Linear(WIDTH, 4 * WIDTH)
    own = OneDnnLinear(WIDTH, 4 * WIDTH)
    x = torch.randn(TOKENS, WIDTH, requires_grad=True)
    theirs, ours = side_by_side(
        lambda: stock(x).square().sum().backward(),
        lambda: own(x).square().sum().backward(),
        rounds=ROUNDS,
    )
    return {"stock_seconds": theirs, "our_seconds": ours, "ratio": theirs / ours}
