"""Dropout that gets four decisions from each random number.

On a CPU, PyTorch draws one number for each element, which costs more than a small layer's product.
"""

import torch
from torch import Tensor, nn

LEVELS = 2**16
FEWEST = 2048  # For fewer elements, PyTorch's own is quicker.


class QuickDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        dropped = round(self.p * LEVELS)
        if not (
            self.training and input.is_cpu and input.numel() >= FEWEST and 0 < dropped < LEVELS
        ):
            return super().forward(input)
        numbers = torch.empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = numbers.view(torch.int16)[: input.numel()].view(input.shape)
        kept = torch.ge(draws, dropped - LEVELS // 2, out=torch.empty_like(draws))
        return input * kept.to(input.dtype).mul_(LEVELS / (LEVELS - dropped))


def use_quick_dropout(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is nn.Dropout:
            module.__class__ = QuickDropout
