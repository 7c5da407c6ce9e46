"""GraphMFT (Li et al.): a graph for each pair of modalities, side by side.

As in the authors' code, a stack reuses one layer's weights at every depth.
Departures: attention's four heads split the width and are joined, where there each is as wide and
they are averaged. The window is graphs.window, not 16. The loss is cross-entropy on any corpus,
where theirs is focal on MELD. One modality, which their code lacks, has one stack on its window.
"""

from collections.abc import Mapping
from itertools import combinations

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.models.baselines.streams import GRAPH_HEADS, FrontEnd, StreamSettings, stream_edges
from hgf.models.heads import Output
from hgf.models.network import Network, sole_head
from hgf.nn.graph_attention import GAT


class Stack(nn.Module):
    """`depth` rounds of graph attention over some streams. The result reads every round."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.depth = depth
        self.attention = GAT(width, GRAPH_HEADS)
        self.join = nn.Linear((depth + 1) * width, width)

    def forward(self, batch: Batch, *streams: Tensor) -> tuple[Tensor, ...]:
        states = [torch.cat(streams)]
        edges, _ = stream_edges(batch, len(streams))
        for _ in range(self.depth):
            states.append(states[-1] + self.attention(states[-1], edges))
        return self.join(torch.cat(states, dim=1)).chunk(len(streams))


class GraphMFT(Network):
    class Settings(StreamSettings):
        layers: PositiveInt = 5

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        self.front_end = FrontEnd(dims, width)
        pairs = combinations(dims, min(2, len(dims)))
        self.stacks = nn.ModuleDict({"+".join(p): Stack(width, settings.layers) for p in pairs})
        self.join = nn.Linear(len(dims) * width, width)
        self.head = nn.Linear(width, classes)

    def forward(self, batch: Batch) -> Output:
        streams = self.front_end(self, batch)
        results: dict[str, list[Tensor]] = {m: [] for m in streams}
        for name, stack in self.stacks.items():
            pair = name.split("+")
            inputs = [streams[m] for m in pair]
            for m, result in zip(pair, stack(batch, *inputs), strict=True):
                results[m].append(result)
        sums = [torch.stack(parts).sum(dim=0) for parts in results.values()]
        return sole_head(self.head, self.join(torch.cat(sums, dim=1)))
