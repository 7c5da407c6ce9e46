"""What GraphCFC, GraphMFT and GA2MIF share: their front end, and the graph over two streams."""

from collections.abc import Mapping

import torch
from pydantic import Field
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.graphs.relations import crosses_speakers
from hgf.models.network import Network
from hgf.nn.context_rnn import ContextRNN
from hgf.nn.speaker_vectors import SpeakerVectors

GRAPH_HEADS = 4
EDGE_TYPES = range(3)
SAME_SPEAKER, OTHER_SPEAKER, CROSSING = EDGE_TYPES


class StreamSettings(Network.Settings):
    width: int = Field(160, gt=0, multiple_of=GRAPH_HEADS)


class TextReader(nn.Module):
    """A BiLSTM over the dialogue, between two linear layers."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__()
        self.widen = nn.Linear(in_width, 2 * width)
        self.narrow = nn.Linear(2 * width, width)
        self.context = ContextRNN(2 * width, 2 * width, nn.LSTM, layers=2)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        return self.narrow(self.context(self.widen(x), lengths))


class FrontEnd(nn.Module):
    """A stream of `(nodes, width)` for each modality, with the speaker's vector added."""

    def __init__(self, dims: Mapping[str, int], width: int, speaker_scale: float = 1.0) -> None:
        super().__init__()
        self.readers = nn.ModuleDict()
        for m in dims:
            reader = TextReader if m == "text" else nn.Linear
            self.readers[m] = reader(dims[m], width)
        self.speakers = SpeakerVectors(width)
        self.speaker_scale = speaker_scale

    def forward(self, network: Network, batch: Batch) -> dict[str, Tensor]:
        streams = {}
        speakers = self.speaker_scale * self.speakers(batch.speaker)
        for m, read in self.readers.items():
            x = network.features(batch, m)
            x = read(x, batch.lengths) if m == "text" else read(x).tanh()
            streams[m] = network.dropout(x) + speakers
        return streams


def stream_edges(batch: Batch, streams: int) -> tuple[Tensor, Tensor]:
    """Edges and their types for one stream, or for two laid end to end.

    Each has the window's edges. Between two, only an utterance's own nodes are joined.
    """
    edges = batch.edge_index
    types = crosses_speakers(batch.edge_type)
    if streams == 1:
        return edges, types
    nodes = torch.arange(2 * batch.num_nodes, device=edges.device)
    crossing = torch.stack([nodes.roll(batch.num_nodes), nodes])
    return (
        torch.cat([edges, edges + batch.num_nodes, crossing], dim=1),
        torch.cat([types, types, torch.full_like(nodes, CROSSING)]),
    )
