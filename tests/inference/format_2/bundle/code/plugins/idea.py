"""A model: each utterance's features, mixed with those of its neighbours in the dialogue."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from hgf import Batch, Network, Output, sole_head


class Idea(Network):
    class Settings(Network.Settings):  # Set as model.NAME. It has width and dropout already.
        smoothness: float = 0.01

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        self.project = nn.Linear(sum(dims.values()), settings.width)
        self.head = nn.Linear(2 * settings.width, classes)

    def forward(self, batch: Batch) -> Output:
        # A row for each utterance, dialogue after dialogue. Edges join those within graphs.window.
        own = self.dropout(self.project(self.joined_features(batch)).relu())
        senders, receivers = batch.edge_index
        heard = torch.zeros_like(own).index_add(0, receivers, own[senders])
        heard = heard / receivers.bincount()[:, None]
        return sole_head(self.head, torch.cat([own, heard], dim=1))

    def loss(self, output: Output, batch: Batch) -> Tensor:
        """Cross-entropy, and a term of this model's own: neighbours should be alike."""
        senders, receivers = batch.edge_index
        gaps = (output.nodes[senders] - output.nodes[receivers]).square().mean()
        return super().loss(output, batch) + self.settings.smoothness * gaps
