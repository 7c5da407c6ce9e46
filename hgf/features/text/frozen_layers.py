"""An encoder's stack of layers, cut in two, so that the lower part runs once for each text."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn


class StandIn(nn.Module):
    """Takes a layer's place. It keeps its input, and gives `states`, or else that input."""

    def __init__(self, layer: nn.Module, states: Tensor | None, in_tuple: bool) -> None:
        super().__init__()
        self.states = states
        self.in_tuple = in_tuple
        # ModernBERT picks each layer's mask by this.
        self.attention_type = getattr(layer, "attention_type", None)

    def forward(self, hidden_states: Tensor, *_: Any, **__: Any) -> Any:
        self.received = hidden_states
        states = hidden_states if self.states is None else self.states
        return (states, None) if self.in_tuple else states


@dataclass(frozen=True)
class Cut:
    """Skips the layers below or above `at`. The model still builds its own masks and positions."""

    layers: nn.ModuleList
    at: int
    in_tuple: bool  # Whether this model's layers give their states inside a tuple

    def without_lower(self, states: Tensor) -> Any:
        """A block in which the lower layers give `states`, and do no work."""
        return self._replacing(range(self.at), states)

    def without_upper(self) -> Any:
        """A block that stops at the cut. What it yields has `received` the states there."""
        return self._replacing(range(self.at, len(self.layers)), None)

    @contextmanager
    def _replacing(self, places: range, states: Tensor | None) -> Iterator[nn.Module]:
        replaced = {place: self.layers[place] for place in places}
        for place, layer in replaced.items():
            self.layers[place] = StandIn(layer, states, self.in_tuple)
        try:
            yield self.layers[places[0]]
        finally:
            for place, layer in replaced.items():
                self.layers[place] = layer
