"""DialogueGCN (Ghosal et al., 2019): a BiLSTM, then a relational graph with learned edge weights.

Departures: modalities are joined, where the paper has text alone. Relations are hgf's eight, where
the paper has two for each ordered pair of speakers. Attention scores are scaled dot products, and
the attention over the dialogue adds its input to its result.
"""

from collections.abc import Mapping

import torch
from pydantic import Field
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.graphs.relations import RELATIONS
from hgf.models.heads import Output, classifier
from hgf.models.network import Network, neighbourhood_of, sole_head
from hgf.nn.context_rnn import ContextRNN
from hgf.nn.graph_conv import GraphConv
from hgf.nn.neighbourhood import Neighbourhood
from hgf.nn.rgcn_conv import RGCNConv
from hgf.nn.temporal_attention import TemporalAttention


class DialogueGCN(Network):
    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=2)  # Half for each direction

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        self.context = ContextRNN(sum(dims.values()), width, nn.LSTM, layers=2)
        self.likeness = nn.Linear(width, width, bias=False)
        self.rgcn = RGCNConv(width, width, RELATIONS)
        self.graph_conv = GraphConv(width)
        self.attention = TemporalAttention(2 * width, width)
        self.head = classifier(2 * width, width, classes, settings.dropout)

    def edge_weights(self, context: Tensor, graph: Neighbourhood) -> Tensor:
        """`softmax_j(g_i W g_j)` over each node's window: `(blocks, receivers, senders)`."""
        scores = graph.receivers(self.likeness(context)) @ graph.senders(context).mT
        scores = scores / context.shape[1] ** 0.5
        return scores.masked_fill(~graph.joined, torch.finfo(scores.dtype).min).softmax(dim=2)

    def forward(self, batch: Batch) -> Output:
        lengths = batch.lengths
        graph = neighbourhood_of(batch)
        context = self.dropout(self.context(self.joined_features(batch), lengths))
        related = self.rgcn(context, graph, self.edge_weights(context, graph)).relu()
        nodes = torch.cat([context, self.graph_conv(related, graph).relu()], dim=1)
        return sole_head(self.head, self.attention(nodes, lengths))
