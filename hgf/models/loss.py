"""The joint loss: equations 23 to 27."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from hgf.graphs.graphset import UNKNOWN
from hgf.models.heads import Head, Output

EMOTION_SHARE, GENDER_SHARE = 0.7, 0.3


def joint_loss(output: Output, emotions: Tensor, genders: Tensor) -> Tensor:
    emotion, gender = _task_loss(output.emotion, emotions), _task_loss(output.gender, genders)
    return EMOTION_SHARE * emotion + GENDER_SHARE * gender


def _task_loss(heads: Mapping[str, Head], targets: Tensor) -> Tensor:
    """Each head's mean cross-entropy over the nodes that it saw and that have a target."""
    total = torch.zeros((), device=targets.device)
    for head in heads.values():
        seen = torch.where(head.present, targets, UNKNOWN)
        summed = functional.cross_entropy(
            head.logits.float(), seen, ignore_index=UNKNOWN, reduction="sum"
        )
        total = total + head.weight * summed / (seen != UNKNOWN).sum().clamp(min=1)
    return total
