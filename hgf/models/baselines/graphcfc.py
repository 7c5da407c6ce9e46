"""GraphCFC (Li et al.): private and shared streams, fused two at a time by graph attention.

It follows the authors' code as that runs: a stack reuses one layer's weights at every depth, no GRU
merges a node with its message, and the five losses weigh the same.
Departures: an edge's type is same speaker, other speaker or crossing, not its pair of speakers.
Attention's four heads split the width and are joined, where there each is as wide and they are
averaged. The window is graphs.window, not 18.
"""

from collections.abc import Mapping

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.models.baselines.streams import (
    EDGE_TYPES,
    GRAPH_HEADS,
    FrontEnd,
    StreamSettings,
    stream_edges,
)
from hgf.models.heads import FUSED, Output, with_side_heads
from hgf.models.network import Network
from hgf.nn.feed_forward import feed_forward
from hgf.nn.graph_attention import GATv2

SHARED = "shared"
ORDER = ("audio", "visual", "text", SHARED)


def subspace(width: int, dropout: float) -> nn.Module:
    block = feed_forward(width, 2 * width, width, dropout, nn.GELU)
    return nn.Sequential(block, nn.Dropout(dropout), nn.LayerNorm(width))


class Stage(nn.Module):
    """Fuses one or two streams into `(nodes, width)`, by `depth` rounds of graph attention."""

    def __init__(self, streams: int, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.depth = depth
        self.attention = GATv2(width, GRAPH_HEADS, len(EDGE_TYPES))
        self.feed_forward = feed_forward(width, 2 * width, width, dropout, nn.GELU)
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])
        self.join = nn.Linear(streams * width, width)

    def forward(self, batch: Batch, *streams: Tensor) -> Tensor:
        x = torch.cat(streams)
        edges, types = stream_edges(batch, len(streams))
        for _ in range(self.depth):
            x = self.norms[0](x + self.attention(x, edges, types))
            x = self.norms[1](x + self.feed_forward(x))
        return self.join(torch.cat(x.chunk(len(streams)), dim=1))


class GraphCFC(Network):
    class Settings(StreamSettings):
        layers: PositiveInt = 5

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        dropout = settings.dropout
        several = len(dims) > 1
        self.order = [name for name in ORDER if name in dims or (name == SHARED and several)]
        self.front_end = FrontEnd(dims, width)
        self.private = nn.ModuleDict({m: subspace(width, dropout) for m in dims})
        if several:
            self.shared = subspace(width, dropout)
            self.join_shared = nn.Linear(len(dims) * width, width)
        streams_in_stage = 2 if several else 1
        self.stages = nn.ModuleList(
            Stage(streams_in_stage, width, settings.layers, dropout) for _ in dims
        )
        self.heads = nn.ModuleDict({n: nn.Linear(width, classes) for n in [FUSED, *self.order]})

    def forward(self, batch: Batch) -> Output:
        read = self.front_end(self, batch)
        streams = {m: self.private[m](x) for m, x in read.items()}
        if len(streams) == 1:
            fused = self.stages[0](batch, *streams.values())
        else:
            shared = torch.cat([self.shared(x) for x in read.values()], dim=1)
            streams[SHARED] = self.join_shared(shared)
            fused = streams[self.order[0]]
            for stage, name in zip(self.stages, self.order[1:], strict=True):
                fused = stage(batch, fused, streams[name])
        return with_side_heads(self.heads, streams | {FUSED: fused}, batch)
