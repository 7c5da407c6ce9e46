"""An encoder under a linear head, and one update of both."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from hgf.device import autocast, resolve_precision
from hgf.features.text.batches import shuffled_batches
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.extract import pool
from hgf.features.text.passages import Passage
from hgf.features.text.settings import FinetuneSettings
from hgf.nn.quick_dropout import use_quick_dropout

WEIGHT_DECAY, HEAD_DROPOUT, MAX_GRADIENT_NORM = 0.01, 0.1, 1.0
UNLABELLED = -100  # What cross_entropy ignores


class Tuner:
    def __init__(
        self, encoder: TextEncoder, labels: Sequence[str], settings: FinetuneSettings
    ) -> None:
        self.encoder, self.labels, self.settings = encoder, labels, settings
        self.precision = resolve_precision(settings.precision, encoder.device)
        self.lr = settings.encoder_lr(encoder.depth - len(encoder.frozen))
        self.head = nn.Sequential(nn.Dropout(HEAD_DROPOUT), nn.Linear(encoder.width, len(labels)))
        body = nn.ParameterList(w for w in encoder.model.parameters() if w.requires_grad)
        # Checkpoints hold only what training changes.
        self.tuned = nn.ModuleDict({"body": body, "head": self.head.to(encoder.device)})
        groups = [
            {"params": list(part.parameters()), "lr": lr, "peak_lr": lr}
            for part, lr in ((body, self.lr), (self.head, settings.head_lr))
        ]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)
        use_quick_dropout(encoder.model)

    def batches(self, passages: Sequence[Passage], epoch: int) -> list[list[Passage]]:
        utterances_each = sum(len(passage.utterances) for passage in passages) / len(passages)
        size = max(1, round(self.settings.batch_size / utterances_each))
        random = np.random.default_rng([self.settings.seed, epoch])
        order = shuffled_batches([len(passage.tokens) for passage in passages], size, random)
        return [[passages[row] for row in rows] for rows in order]

    def step(self, passages: Sequence[Passage], lower: Sequence[Tensor] = ()) -> float:
        """The batch's loss, before the update. `lower` stands in for the frozen layers."""
        self.encoder.model.train()
        self.head.train()
        device = self.encoder.device
        targets = torch.tensor(self.classes(passages), device=device)
        with autocast(self.precision, device):
            states = self.encoder.last_states([passage.tokens for passage in passages], lower)
            loss = nn.functional.cross_entropy(self.head(pool(states, passages)), targets)
        loss.backward()
        nn.utils.clip_grad_norm_(self.tuned.parameters(), MAX_GRADIENT_NORM)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return loss.item()

    def classes(self, passages: Sequence[Passage]) -> list[int]:
        """A label that training lacks gets a class that is never predicted."""
        numbers = {None: UNLABELLED} | {label: n for n, label in enumerate(self.labels)}
        return [numbers.get(u.label, len(self.labels)) for p in passages for u in p.utterances]
