"""Two linear layers, on each node alone."""

from torch import nn


def feed_forward(
    in_width: int, width: int, out_width: int, dropout: float, activation: type[nn.Module] = nn.ReLU
) -> nn.Sequential:
    """From `in_width` through a hidden `width` to `out_width`, with `activation` and `dropout`."""
    return nn.Sequential(
        nn.Linear(in_width, width), activation(), nn.Dropout(dropout), nn.Linear(width, out_width)
    )
