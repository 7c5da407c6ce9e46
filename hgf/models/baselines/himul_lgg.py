"""HiMul-LGG, as its code runs: a local graph for each modality, one global graph.

That code's cross-modal attention has one element to attend to, so it is an affine map here.
Departures: the global graph is model.width wide, not 100, and its RGCN has a full weight for each
of the eight relations, which the code's ten bases span anyway.
"""

from collections.abc import Mapping

import torch
from pydantic import Field
from torch import nn

from hgf.graphs.graph import Batch
from hgf.graphs.relations import RELATIONS
from hgf.models.heads import FUSED, Output, classifier, read_heads
from hgf.models.network import Network, neighbourhood_of
from hgf.nn.context_rnn import ContextRNN
from hgf.nn.graph_conv import GraphConv
from hgf.nn.graph_transformer import GraphTransformer
from hgf.nn.rgcn_conv import RGCNConv


class HiMulLGG(Network):
    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=2)  # Half for each direction

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        joined = width * len(dims)
        asker = "text" if "text" in dims else self.modalities[0]
        self.context = nn.ModuleDict({m: ContextRNN(dims[m], width, nn.LSTM, 2) for m in dims})
        self.local = nn.ModuleDict({m: GraphTransformer(width, heads=1) for m in dims})
        self.align = nn.ModuleDict(
            {m: nn.Identity() if m == asker else nn.Linear(width, width) for m in dims}
        )
        self.rgcn = RGCNConv(joined, width, RELATIONS)
        self.graph_conv = GraphConv(width)
        inputs = {FUSED: width + joined} | dict.fromkeys(dims, width)
        self.heads = nn.ModuleDict()
        for name, in_width in inputs.items():
            self.heads[name] = classifier(in_width, width, classes, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        lengths = batch.lengths
        graph = neighbourhood_of(batch)
        plain = graph.without_relations()
        context = {
            m: self.dropout(read(self.features(batch, m), lengths))
            for m, read in self.context.items()
        }
        nodes = {m: self.local[m](context[m], plain) for m in context}
        joined = torch.cat([self.align[m](nodes[m]) for m in context], dim=1)
        refined = self.graph_conv(self.rgcn(joined, graph), graph)
        nodes[FUSED] = torch.cat([refined, *context.values()], dim=1)
        emotion = read_heads(self.heads, nodes, batch)
        return Output(emotion, gender={}, nodes=nodes[FUSED], sums_logits=True)
