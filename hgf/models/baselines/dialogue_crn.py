"""DialogueCRN (Hu et al., 2021): read the dialogue and each speaker, then reason over both.

Departures: modalities are joined, where the paper has text alone. Both readers take two steps on
any corpus. Attention scores are scaled. The loss is cross-entropy, with
class weights only where train.class_weights gives them.
"""

from collections.abc import Mapping

import torch
from pydantic import Field
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.models.heads import Output
from hgf.models.network import Network, sole_head
from hgf.nn.context_rnn import ContextRNN
from hgf.nn.temporal_attention import attend_within_dialogues

STEPS = 2


class Reasoner(nn.Module):
    """An LSTM that attends over the dialogue, and reads the result at its next step."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first_query = nn.Linear(width, 2 * width)
        self.memory = nn.Linear(width, width)
        self.cell = nn.LSTMCell(2 * width, width)

    def forward(self, context: Tensor, lengths: Tensor) -> Tensor:
        query = self.first_query(context)
        memory = self.memory(context)
        state = None
        for _ in range(STEPS):
            state = self.cell(query, state)
            recalled = attend_within_dialogues(state[0], memory, memory, lengths)
            query = torch.cat([state[0], recalled], dim=1)
        return query


class DialogueCRN(Network):
    class Settings(Network.Settings):
        width: int = Field(160, gt=0, multiple_of=2)  # Half for each direction

    def __init__(self, settings: Settings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__(settings, dims, classes)
        width = settings.width
        self.situation = ContextRNN(sum(dims.values()), width, nn.LSTM, layers=2)
        self.speaker = ContextRNN(sum(dims.values()), width, nn.LSTM, layers=2)
        self.reasoners = nn.ModuleList([Reasoner(width), Reasoner(width)])
        self.head = nn.Linear(4 * width, classes)

    def speaker_context(self, features: Tensor, batch: Batch) -> Tensor:
        """Each speaker's own utterances, read as a sequence of their own."""
        voices = batch.batch * batch.num_nodes + batch.speaker  # Unique to a dialogue's speaker
        voices, order = voices.sort(stable=True)
        lengths = voices.unique_consecutive(return_counts=True)[1].cpu()
        return self.speaker(features[order], lengths)[order.argsort()]

    def forward(self, batch: Batch) -> Output:
        features = self.joined_features(batch)
        lengths = batch.lengths
        contexts = self.situation(features, lengths), self.speaker_context(features, batch)
        clues = [
            reason(self.dropout(context), lengths)
            for reason, context in zip(self.reasoners, contexts, strict=True)
        ]
        return sole_head(self.head, self.dropout(torch.cat(clues, dim=1).relu()))
