"""Between a flat list of nodes and one padded row for each dialogue."""

import torch
from torch import Tensor


class Padding:
    """Moves a batch's nodes into padded rows, and back.

    Args:
        lengths: `batch.lengths`. They are on the CPU, so nothing here waits for a GPU.
        device: Where the nodes are.
    """

    def __init__(self, lengths: Tensor, device: torch.device) -> None:
        occupied = torch.arange(int(lengths.max())) < lengths[:, None]
        self.occupied = occupied.to(device, non_blocking=True)  # (dialogues, longest)
        self.places = occupied.flatten().nonzero()[:, 0].to(device, non_blocking=True)

    def pad(self, x: Tensor) -> Tensor:
        """`(nodes, width)` to `(dialogues, longest, width)`."""
        rows = x.new_zeros(self.occupied.numel(), x.shape[1]).index_copy_(0, self.places, x)
        return rows.unflatten(0, self.occupied.shape)

    def unpad(self, padded: Tensor) -> Tensor:
        """`(dialogues, longest, ...)` to `(nodes, width)`."""
        return padded.flatten(2).flatten(0, 1).index_select(0, self.places)
