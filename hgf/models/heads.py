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
    """Two layers, from `in_width` through a hidden `width` to a logit for each of `classes`."""
    return feed_forward(in_width, width, classes, dropout)


@dataclass(frozen=True)
class Head:
    """What one classifier says about each node.

    Args:
        logits: `(nodes, classes)`.
        present: `(nodes,)`, false where the head's modality is masked. There it counts for nothing.
        weight: Its weight in the vote and in the loss.
        votes: If false, the head is trained and reported, but has no say in the answer.
    """

    logits: Tensor
    present: Tensor
    weight: float
    votes: bool = True


def read_heads(heads: nn.ModuleDict, inputs: Mapping[str, Tensor], batch: Batch) -> dict[str, Head]:
    """Run each of `heads` on the input of its name, which is a modality or `FUSED`.

    Each gets the weight that the paper gives it.
    """
    return {
        name: Head(head(inputs[name]), presence(name, batch), HEAD_WEIGHTS[name])
        for name, head in heads.items()
    }


def presence(name: str, batch: Batch) -> Tensor:
    """The nodes that have the modality `name`. If it names no modality, that is all of them."""
    return getattr(batch, f"has_{name}", torch.ones_like(batch.y, dtype=torch.bool))


@dataclass(frozen=True)
class Output:
    """What a model's `forward` returns. `sole_head` makes one for a model with one classifier.

    Args:
        emotion: The heads that give the label, by name. Their vote is the model's answer.
        gender: The heads of the gender task, by name. Most models have none.
        nodes: `(nodes, width)`, the vectors that the last head read.
        sums_logits: Whether the vote adds the heads' logits, in place of their probabilities.
        extras: Any tensors that the model's own `loss` needs.
    """

    emotion: dict[str, Head]
    gender: dict[str, Head]
    nodes: Tensor
    sums_logits: bool = False
    extras: dict[str, Tensor] = field(default_factory=dict)

    def shifted(self, shift: Tensor) -> "Output":
        """A copy with `shift` added to every emotion head's logits."""
        heads = {name: replace(h, logits=h.logits + shift) for name, h in self.emotion.items()}
        return replace(self, emotion=heads)

    def vote(self) -> Tensor:
        """`(nodes, classes)`: the weighted mean of the present heads' probabilities."""
        opinions = []
        for head in self.emotion.values():
            if head.votes:
                logits = head.logits.float()
                opinion = logits if self.sums_logits else logits.softmax(dim=1)
                opinions.append(head.weight * head.present[:, None] * opinion)
        total = torch.stack(opinions).sum(dim=0)
        if self.sums_logits:
            return total.softmax(dim=1)
        total = total.clamp(min=1e-30)  # With no head present, every class is as likely.
        return total / total.sum(dim=1, keepdim=True)


def with_side_heads(heads: nn.ModuleDict, inputs: Mapping[str, Tensor], batch: Batch) -> Output:
    """Run each of `heads` on the input of its name. All are trained, but only `FUSED` answers."""
    emotion = {
        name: Head(head(inputs[name]), presence(name, batch), 1.0, votes=name == FUSED)
        for name, head in heads.items()
    }
    return Output(emotion, gender={}, nodes=inputs[FUSED])
