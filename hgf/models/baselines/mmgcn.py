"""MMGCN (Hu et al., 2021): a deep GCN with one node for each utterance and modality.

Departures: the speaker embedding is added to every modality's node, and speakers past the ninth
share one. Each modality's graph is full, so graphs.window has no effect and dialogues are limited.
"""

import math
from collections.abc import Mapping

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from hgf.errors import UserError
from hgf.graphs.graph import Batch
from hgf.models.heads import Output, classifier
from hgf.models.network import Network, sole_head
from hgf.nn.context_rnn import ContextRNN
from hgf.nn.padding import Padding
from hgf.nn.speaker_vectors import SpeakerVectors

LAYERS = 4
INITIAL_SHARE = 0.1
IDENTITY_DECAY = 0.5
MAX_UTTERANCES = 2000


class MMGCN(Network):
    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=2)  # Half for each direction

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        self.encoders = nn.ModuleDict()
        for m in dims:
            if m == "text":
                self.encoders[m] = ContextRNN(dims[m], width, nn.LSTM, layers=2)
            else:
                self.encoders[m] = nn.Linear(dims[m], width)
        self.speakers = SpeakerVectors(width)
        self.layers = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(LAYERS))
        self.head = classifier(2 * width * len(dims), width, classes, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        lengths = batch.lengths
        if lengths.max() > MAX_UTTERANCES:
            raise UserError(f"mmgcn has a limit of {MAX_UTTERANCES:,} utterances in a dialogue.")
        padding = Padding(lengths, batch.speaker.device)
        speakers = self.speakers(batch.speaker)
        encoded = []
        for m, encoder in self.encoders.items():
            x = self.features(batch, m)
            x = encoder(x, lengths) if m == "text" else encoder(x)
            encoded.append(x + speakers)
        first = torch.stack([padding.pad(x) for x in encoded], dim=1)
        nodes = first
        within, across = adjacency(first.float(), padding.occupied)
        # GCNII: each layer keeps a share of the input, and deeper ones stay nearer the identity.
        for depth, layer in enumerate(self.layers, start=1):
            nodes = self.dropout(nodes)
            heard = within @ nodes + (across @ nodes.transpose(1, 2)).transpose(1, 2)
            mixed = (1 - INITIAL_SHARE) * heard + INITIAL_SHARE * first
            change = math.log(IDENTITY_DECAY / depth + 1)
            nodes = ((1 - change) * mixed + change * layer(mixed)).relu()
        both = torch.cat([first, nodes], dim=3).transpose(1, 2)
        return sole_head(self.head, padding.unpad(both))


def adjacency(nodes: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
    """`D^-½ A D^-½` for `(dialogues, modalities, longest, width)`, with `A = 1 - angle / π`.

    It comes as its two parts: `(dialogues, modalities, longest, longest)` within each modality,
    and `(dialogues, longest, modalities, modalities)` across the nodes of each utterance.
    """
    units = functional.normalize(nodes, dim=3)
    others = 1 - torch.eye(nodes.shape[1], device=nodes.device)
    within = _angular(units) * places[:, None, None]
    across = _angular(units.transpose(1, 2)) * others
    scale = (within.sum(dim=3) + across.sum(dim=3).mT).rsqrt()
    return (
        scale[..., None] * within * scale[..., None, :],
        scale.mT[..., None] * across * scale.mT[..., None, :],
    )


def _angular(units: Tensor) -> Tensor:
    # Short of ±1, where the slope of arccos is infinite
    return 1 - (0.999 * (units @ units.mT).float().clamp(-1, 1)).acos() / math.pi
