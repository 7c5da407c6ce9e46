"""SDT (Ma et al.): a Transformer for each pair of modalities, gated fusion, and self-distillation.

It has no graph, so graphs.window has no effect.
Departures: it is model.width wide, not 1,024, with 8 heads or as many of them as divide that. The
gates are learnt on any corpus, where the authors fix them on MELD. Speakers are numbered by first
appearance. One modality has nothing to fuse.
"""

import math
from collections.abc import Mapping
from itertools import product

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.models.heads import FUSED, Output, with_side_heads
from hgf.models.loss import emotion_loss, mean_where
from hgf.models.network import Network
from hgf.nn.dialogue_attention import DialogueAttention
from hgf.nn.feed_forward import feed_forward
from hgf.nn.speaker_vectors import SpeakerVectors

HEADS = 8


class GatedTransformer(nn.Module):
    """A Transformer layer in which `target` attends to `source`, with a gate on its output."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.attention = DialogueAttention(width, math.gcd(HEADS, width))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), feed_forward(width, width, width, dropout, nn.GELU)
        )
        self.dropout = nn.Dropout(dropout)
        self.gate = nn.Linear(width, width, bias=False)

    def forward(self, target: Tensor, source: Tensor, lengths: Tensor) -> Tensor:
        x = target + self.dropout(self.attention(target, source, lengths))
        x = x + self.dropout(self.feed_forward(x))
        return x * self.gate(x).sigmoid()


class SDT(Network):
    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=2)  # Half sines, half cosines
        distillation_temperature: PositiveFloat = 1.0

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        dropout = settings.dropout
        self.project = nn.ModuleDict({m: nn.Linear(dims[m], width, bias=False) for m in dims})
        self.speakers = SpeakerVectors(width)
        self.transformers = nn.ModuleDict(
            {"+".join(pair): GatedTransformer(width, dropout) for pair in product(dims, dims)}
        )
        self.join = nn.ModuleDict({m: nn.Linear(len(dims) * width, width) for m in dims})
        self.score = nn.Linear(width, width, bias=False) if len(dims) > 1 else nn.Identity()
        self.heads = nn.ModuleDict({FUSED: nn.Linear(width, classes)})
        for m in dims:
            self.heads[m] = nn.Sequential(nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, classes))

    def forward(self, batch: Batch) -> Output:
        places = positions(batch.lengths, self.settings.width).to(batch.y.device, non_blocking=True)
        added = places + self.speakers(batch.speaker)
        read = {}
        for m, project in self.project.items():
            read[m] = self.dropout(project(self.features(batch, m)) + added)
        streams = {}
        for m, join in self.join.items():
            heard = [self.transformers[f"{m}+{n}"](read[m], read[n], batch.lengths) for n in read]
            streams[m] = join(torch.cat(heard, dim=1))
        stacked = torch.stack(list(streams.values()))
        weights = self.score(stacked).softmax(dim=0)
        output = with_side_heads(self.heads, streams | {FUSED: (weights * stacked).sum(0)}, batch)
        output.extras.update(weights=weights)
        return output

    def loss(self, output: Output, batch: Batch) -> Tensor:
        softened = {
            name: (head.logits.float() / self.settings.distillation_temperature).log_softmax(dim=1)
            for name, head in output.emotion.items()
        }
        total = emotion_loss(output, batch)
        teacher = softened.pop(FUSED)
        for m, pupil in softened.items():
            divergence = (teacher.exp() * (teacher - pupil)).sum(dim=1)
            total = total + mean_where(divergence, output.emotion[m].present)
        return total


def positions(lengths: Tensor, width: int) -> Tensor:
    """`(nodes, width)`: sinusoids of each utterance's place in its dialogue."""
    places = torch.cat([torch.arange(length) for length in lengths.tolist()])
    angles = places[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)
