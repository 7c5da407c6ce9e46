"""Scale each feature by its mean and standard deviation in training."""

import torch
from torch import Tensor, nn

# A new speaker can be millions of spreads out on an IS10 column that hardly varied in training.
FURTHEST = 5.0


class Standardiser(nn.Module):
    """`(x - mean) / spread`, limited to ±5, and zero for a node that is not `present`.

    The statistics are buffers, so they are stored with the model.

    Args:
        width: How many features there are.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def fit(self, rows: Tensor) -> None:
        """Take the statistics from the training features, as `(rows, width)`."""
        spread, mean = torch.std_mean(rows.double(), dim=0, correction=0)
        # A column that never varied taught the model nothing, whatever it holds later.
        varies = spread > 1e-6 * mean.abs() + 1e-12
        self.mean.copy_(mean)
        self.scale.copy_(torch.where(varies, 1 / spread, 0))

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        limited = (x - self.mean).mul_(self.scale).clamp_(-FURTHEST, FURTHEST)
        return limited.masked_fill_(~present[:, None], 0)
