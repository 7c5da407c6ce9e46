"""The joint loss, equations 23 to 27, and the parts that other models' losses are made of."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from hgf.graphs.graph import Batch
from hgf.graphs.graphset import UNKNOWN
from hgf.models.heads import Head, Output

EMOTION_SHARE = 0.7
GENDER_SHARE = 0.3


def joint_loss(
    output: Output, emotions: Tensor, genders: Tensor, class_weights: Tensor | None = None
) -> Tensor:
    """0.7 of the emotion heads' loss, and 0.3 of the gender heads'.

    Args:
        output: What the model gave for a batch.
        emotions: Each node's class, or -1 where it has none.
        genders: Each node's gender, or -1 where it is unknown.
        class_weights: What a mistake on each emotion costs. None counts all alike.
    """
    emotion = _task_loss(output.emotion, emotions, class_weights)
    return EMOTION_SHARE * emotion + GENDER_SHARE * _task_loss(output.gender, genders)


def emotion_loss(output: Output, batch: Batch) -> Tensor:
    """The emotion heads' cross-entropies, under train.class_weights."""
    return _task_loss(output.emotion, batch.y, batch.class_weights)


def mean_where(values: Tensor, weights: Tensor) -> Tensor:
    """The mean of `values` under `weights`, which may be a mask. With no weight at all, it is 0."""
    total = weights.sum()
    return (values * weights).sum() / torch.where(total > 0, total, 1)


def _task_loss(
    heads: Mapping[str, Head], targets: Tensor, class_weights: Tensor | None = None
) -> Tensor:
    """Each head's mean cross-entropy over the nodes that it saw and that have a target."""
    total = torch.zeros((), device=targets.device)
    for head in heads.values():
        seen = torch.where(head.present, targets, UNKNOWN)
        summed = functional.cross_entropy(
            head.logits.float(), seen, class_weights, ignore_index=UNKNOWN, reduction="sum"
        )
        counted = seen != UNKNOWN
        if class_weights is not None:
            counted = counted * class_weights[seen]
        count = counted.sum()
        total = total + head.weight * summed / torch.where(count > 0, count, 1)
    return total
