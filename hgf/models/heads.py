"""What a model says about a batch: each head's logits, and their vote."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor, nn

from hgf.graphs.graph import Batch

FUSED = "fused"
HEAD_WEIGHTS = {FUSED: 1.0, "audio": 0.1, "text": 0.7, "visual": 0.2}


def classifier(in_width: int, width: int, classes: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Linear(in_width, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, classes)
    )


@dataclass(frozen=True)
class Head:
    logits: Tensor  # (nodes, classes)
    present: Tensor  # (nodes,): false where the head's modality is masked
    weight: float  # In the vote and in the loss


def read_heads(heads: nn.ModuleDict, inputs: Mapping[str, Tensor], batch: Batch) -> dict[str, Head]:
    """Heads are named for their modality, or `FUSED`."""
    everyone = torch.ones_like(batch.y, dtype=torch.bool)
    return {
        name: Head(
            head(inputs[name]),
            everyone if name == FUSED else batch[f"has_{name}"],
            HEAD_WEIGHTS[name],
        )
        for name, head in heads.items()
    }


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
            ]
        ).sum(dim=0)
        if self.sums_logits:
            return total.softmax(dim=1)
        total = total.clamp(min=1e-30)  # With no head present, every class is as likely.
        return total / total.sum(dim=1, keepdim=True)
