"""Hide modalities in training, so that a model copes when a recording lacks them."""

from collections.abc import Sequence

import torch

from hgf.graphs.graph import Batch


def drop_modalities(batch: Batch, modalities: Sequence[str], chance: float) -> None:
    """Each dialogue loses each modality with this chance, but no utterance loses all it has.

    Whole dialogues, because that is how a modality goes missing: a phone call has no picture.
    """
    if not chance or len(modalities) < 2:
        return
    present = torch.stack([batch[f"has_{modality}"] for modality in modalities], dim=1)
    spared = torch.rand(len(batch.lengths), len(modalities)) >= chance
    kept = present & spared.to(present.device, non_blocking=True)[batch.batch]
    kept = torch.where(kept.any(dim=1, keepdim=True), kept, present)
    for modality, column in zip(modalities, kept.T, strict=True):
        batch[f"has_{modality}"] = column
