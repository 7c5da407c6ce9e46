"""A classifier that sees each utterance alone: what any model of context has to beat."""

from collections.abc import Mapping

from torch import nn

from hgf.graphs.graph import Batch
from hgf.models.heads import Output, classifier
from hgf.models.network import Network, sole_head


class NoContext(Network):
    def __init__(self, settings: Network.Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        self.project = nn.Linear(sum(dims.values()), settings.width)
        self.head = classifier(settings.width, settings.width, classes, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        nodes = self.project(self.joined_features(batch)).relu()
        return sole_head(self.head, self.dropout(nodes))
