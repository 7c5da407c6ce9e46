"""The joint loss, equations 23 to 27, and the parts that other models' losses are made of."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from hgf.graphs.graph import Batch
from hgf.graphs.graphset import UNKNOWN
from hgf.models.heads import Head, Output

EMOTION_SHARE, GENDER_SHARE = 0.7, 0.3


def joint_loss(
    output: Output, emotions: Tensor, genders: Tensor, class_weights: Tensor | None = None
) -> Tensor:
    emotion = _task_loss(output.emotion, emotions, class_weights)
    return EMOTION_SHARE * emotion + GENDER_SHARE * _task_loss(output.gender, genders)


def emotion_loss(output: Output, batch: Batch) -> Tensor:
    """The emotion heads' cross-entropies, under train.class_weights."""
    return _task_loss(output.emotion, batch.y, batch.class_weights)


def mean_where(values: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean, or 0 with no weight at all. Weights may be a mask."""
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
        count = ((seen != UNKNOWN) * (1 if class_weights is None else class_weights[seen])).sum()
        total = total + head.weight * summed / torch.where(count > 0, count, 1)
    return total
