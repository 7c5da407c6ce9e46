"""What a model says about a batch: each head's logits, and their vote."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.nn.feed_forward import feed_forward

FUSED = "fused"
HEAD_WEIGHTS = {FUSED: 1.0, "audio": 0.1, "text": 0.7, "visual": 0.2}


def classifier(in_width: int, width: int, classes: int, dropout: float) -> nn.Module:
    return feed_forward(in_width, width, classes, dropout)


@dataclass(frozen=True)
class Head:
    logits: Tensor  # (nodes, classes)
    present: Tensor  # (nodes,): false where the head's modality is masked
    weight: float  # In the vote and in the loss
    votes: bool = True  # If not, it is trained and reported, but has no say


def read_heads(heads: nn.ModuleDict, inputs: Mapping[str, Tensor], batch: Batch) -> dict[str, Head]:
    """Heads are named for their modality, or `FUSED`. They have the paper's weights."""
    return {
        name: Head(head(inputs[name]), presence(name, batch), HEAD_WEIGHTS[name])
        for name, head in heads.items()
    }


def presence(name: str, batch: Batch) -> Tensor:
    """Where a head has something to read. One that is named for no modality always has."""
    return getattr(batch, f"has_{name}", torch.ones_like(batch.y, dtype=torch.bool))


@dataclass(frozen=True)
class Output:
    emotion: dict[str, Head]
    gender: dict[str, Head]
    nodes: Tensor  # (nodes, width): what the last heads read
    sums_logits: bool = False
    extras: dict[str, Tensor] = field(default_factory=dict)  # For the model's own loss terms

    def shifted(self, shift: Tensor) -> "Output":
        heads = {name: replace(h, logits=h.logits + shift) for name, h in self.emotion.items()}
        return replace(self, emotion=heads)

    def vote(self) -> Tensor:
        """`(nodes, classes)`: the weighted mean of the present heads' probabilities."""
        total = torch.stack(
            [
                head.weight
                * head.present[:, None]
                * (head.logits.float() if self.sums_logits else head.logits.float().softmax(dim=1))
                for head in self.emotion.values()
                if head.votes
            ]
        ).sum(dim=0)
        if self.sums_logits:
            return total.softmax(dim=1)
        total = total.clamp(min=1e-30)  # With no head present, every class is as likely.
        return total / total.sum(dim=1, keepdim=True)


def with_side_heads(heads: nn.ModuleDict, inputs: Mapping[str, Tensor], batch: Batch) -> Output:
    """The output of a model whose heads all learn alike, and whose `FUSED` head alone answers."""
    emotion = {
        name: Head(head(inputs[name]), presence(name, batch), 1.0, votes=name == FUSED)
        for name, head in heads.items()
    }
    return Output(emotion, gender={}, nodes=inputs[FUSED])
