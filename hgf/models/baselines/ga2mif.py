"""GA2MIF (Li et al.): graph attention within each modality, then attention between modalities.

Its first stage follows the authors' code as that runs: a plain skip, self-loops, and one layer's
weights at every depth.
Departures: in the second stage every other modality's answer is summed, where their code overwrites
the sum, and padding is masked. That stage has 8 heads, or as many of them as divide the width, and
one modality skips it. Graph attention's four heads split the width and are joined, where there each
is as wide and they are averaged. The window is graphs.window, not 16.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.models.baselines.streams import GRAPH_HEADS, FrontEnd, StreamSettings
from hgf.models.heads import Output
from hgf.models.network import Network, sole_head
from hgf.nn.dialogue_attention import DialogueAttention
from hgf.nn.feed_forward import feed_forward
from hgf.nn.graph_attention import GATv2

HEADS = 8
SPEAKER_SCALE = 1.6


class CrossLayer(nn.Module):
    """Attention between modalities. Each answers the others' queries, and keeps its answers."""

    def __init__(self, modalities: Sequence[str], width: int, dropout: float) -> None:
        super().__init__()
        heads = math.gcd(HEADS, width)
        self.attention = nn.ModuleDict()
        for asking, answering in permutations(modalities, 2):
            self.attention[f"{asking}+{answering}"] = DialogueAttention(width, heads)
        self.dropout = nn.Dropout(dropout)
        self.feed_forward = nn.ModuleDict(
            {m: feed_forward(width, 2 * width, width, dropout) for m in modalities}
        )
        self.before = nn.ModuleDict({m: nn.LayerNorm(width) for m in modalities})
        self.after = nn.ModuleDict({m: nn.LayerNorm(width) for m in modalities})

    def forward(self, streams: Mapping[str, Tensor], lengths: Tensor) -> dict[str, Tensor]:
        heard = dict(streams)
        for asking, m in permutations(streams, 2):
            answer = self.attention[f"{asking}+{m}"](streams[asking], streams[m], lengths)
            heard[m] = heard[m] + self.dropout(answer)
        heard = {m: self.before[m](x) for m, x in heard.items()}
        return {m: self.after[m](x + self.feed_forward[m](x)) for m, x in heard.items()}


class GA2MIF(Network):
    class Settings(StreamSettings):
        layers: PositiveInt = 3
        cross_layers: PositiveInt = 4

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        crossings = settings.cross_layers if len(dims) > 1 else 0
        self.front_end = FrontEnd(dims, width, SPEAKER_SCALE)
        self.graphs = nn.ModuleDict({m: GATv2(width, GRAPH_HEADS) for m in dims})
        self.norms = nn.ModuleDict({m: nn.LayerNorm(width) for m in dims})
        self.across = nn.ModuleList(
            CrossLayer(self.modalities, width, settings.dropout) for _ in range(crossings)
        )
        self.join = nn.Linear(len(dims) * width, width)
        self.head = nn.Linear(width, classes)

    def within_modalities(self, batch: Batch) -> dict[str, Tensor]:
        """The first stage: each modality's nodes after graph attention over its own window."""
        streams = self.front_end(self, batch)
        edges = batch.edge_index
        for _ in range(self.settings.layers):
            streams = {m: self.norms[m](x + self.graphs[m](x, edges)) for m, x in streams.items()}
        return streams

    def forward(self, batch: Batch) -> Output:
        streams = self.within_modalities(batch)
        for layer in self.across:
            streams = layer(streams, batch.lengths)
        return sole_head(self.head, self.join(torch.cat(list(streams.values()), dim=1)))
