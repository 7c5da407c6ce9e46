"""COGMEN (Joshi et al., 2022): a Transformer over the dialogue, then a graph over a window.

Departures: the joined features are first projected to model.width. Relations are hgf's eight.
Layer normalisation stands in for batch normalisation, so that batch mates never matter.
"""

from collections.abc import Mapping

from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from hgf.graphs.graph import Batch
from hgf.graphs.relations import RELATIONS
from hgf.models.heads import Output, classifier
from hgf.models.network import Network, neighbourhood_of, sole_head
from hgf.nn.encoder_layer import EncoderLayer
from hgf.nn.graph_transformer import GraphTransformer
from hgf.nn.rgcn_conv import RGCNConv

LAYERS = 2
HEADS = 4


class COGMEN(Network):
    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=HEADS)

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        self.project = nn.Linear(sum(dims.values()), width)
        self.layers = nn.ModuleList(
            EncoderLayer(width, HEADS, settings.dropout) for _ in range(LAYERS)
        )
        self.rgcn = RGCNConv(width, width, RELATIONS)
        self.transformer_conv = GraphTransformer(width, HEADS)
        self.norm = nn.LayerNorm(width)
        self.head = classifier(width, width, classes, settings.dropout)

    def context(self, features: Tensor, lengths: Tensor) -> Tensor:
        """Each utterance, as the Transformer reads it within its dialogue."""
        nodes = self.dropout(self.project(features))
        for layer in self.layers:
            nodes = layer(nodes, lengths)
        return nodes

    def forward(self, batch: Batch) -> Output:
        graph = neighbourhood_of(batch)
        context = self.context(self.joined_features(batch), batch.lengths)
        nodes = self.transformer_conv(self.rgcn(context, graph), graph.without_relations())
        return sole_head(self.head, functional.leaky_relu(self.norm(nodes)))
