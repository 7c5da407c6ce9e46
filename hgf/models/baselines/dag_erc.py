"""DAG-ERC (Shen et al., 2021): each utterance hears all that was said since its speaker last spoke.

It reads the past alone, and graphs.window has no effect.
Departures: modalities are joined, where the paper has text alone. A parent's score leaves out the
child's own state, whose term would cancel in the softmax. Gradients are not clipped.
"""

from collections.abc import Mapping

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.models.heads import Output, classifier
from hgf.models.network import Network, sole_head
from hgf.nn.padding import Padding


class Layer(nn.Module):
    """One pass through the utterances in order: `(dialogues, longest, width)` in and out."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1, bias=False)
        self.relations = nn.Linear(2 * width, width, bias=False)
        self.from_node = nn.GRUCell(width, width)
        self.from_message = nn.GRUCell(width, width)

    def forward(self, x: Tensor, previous: Tensor) -> Tensor:
        """`previous` comes from `previous_turns`, and is on the CPU."""
        states: list[Tensor] = []
        firsts = previous.amin(dim=0).clamp(min=0).tolist()
        own_turns = previous.to(x.device, non_blocking=True)
        for turn, (old, first) in enumerate(zip(x.unbind(dim=1), firsts, strict=True)):
            message = torch.zeros_like(old)
            if states:
                # A turn's parents run from its speaker's own last turn up to the turn before it.
                earlier = torch.stack(states[first:], dim=1)
                own = own_turns[:, turn, None, None]
                places = torch.arange(first, turn, device=x.device)
                weights = self.score(earlier).mT.masked_fill(places < own, -torch.inf).softmax(2)
                # One relation for that speaker's turn, and one for all the others
                related = torch.cat([places == own, places != own], dim=1)
                message = self.relations(((weights * related) @ earlier).flatten(1))
            states.append(self.from_node(old, message) + self.from_message(message, old))
        return torch.stack(states, dim=1)


class DAGERC(Network):
    class Settings(Network.Settings):
        layers: PositiveInt = 2

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        self.project = nn.Linear(sum(dims.values()), width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(settings.layers))
        # One layer over the features and the states, in two parts
        self.read_features = nn.Linear(sum(dims.values()), width, bias=False)
        self.read_states = nn.Linear((settings.layers + 1) * width, width)
        self.head = classifier(width, width, classes, settings.dropout)

    def forward(self, batch: Batch) -> Output:
        features = self.joined_features(batch)
        padding = Padding(batch.lengths, batch.y.device)
        states = [padding.pad(self.project(features).relu())]
        previous = previous_turns(batch)
        for layer in self.layers:
            states.append(layer(states[-1], previous))
        read = self.read_states(padding.unpad(torch.cat(states, dim=2)))
        return sole_head(self.head, (read + self.read_features(features)).relu())


def previous_turns(batch: Batch) -> Tensor:
    """`(dialogues, longest)`: where each turn's speaker last spoke, or -1. Parents start there."""
    rows = []
    for speakers in batch.speaker.cpu().split(batch.lengths.tolist()):
        row = list(range(-1, int(batch.lengths.max()) - 1))  # Padding has one parent.
        latest: dict[int, int] = {}
        for turn, speaker in enumerate(speakers.tolist()):
            row[turn] = latest.get(speaker, -1)
            latest[speaker] = turn
        rows.append(row)
    return torch.tensor(rows)
