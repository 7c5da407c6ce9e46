"""An encoder under a linear head, as the training loop takes it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from hgf.compute.device import autocast, resolve_precision
from hgf.compute.progress import note, progress
from hgf.data.schema import Utterance, training_labels
from hgf.data.shares import share_shifts
from hgf.errors import UserError
from hgf.features.text.adapters import Adapted, Adapter
from hgf.features.text.batches import distinct_batches, shuffled_batches
from hgf.features.text.embedding import embed_passages, pool
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.frozen import FrozenStates
from hgf.features.text.passages import Passage, Tokens, write_passages
from hgf.features.text.settings import FinetuneSettings
from hgf.features.text.variation import vary
from hgf.loop.dev_scores import dev_scores
from hgf.loop.epochs import Learner
from hgf.loop.state import Scores, TrainingState

WEIGHT_DECAY, HEAD_DROPOUT, MAX_GRADIENT_NORM = 0.01, 0.1, 1.0
UNLABELLED = -100  # What cross_entropy ignores


class Tuner(Learner):
    name, rates = "Fine-tuning", "finetune.lr or finetune.head_lr"

    def __init__(
        self, encoder: TextEncoder, utterances: Sequence[Utterance], settings: FinetuneSettings
    ) -> None:
        self.encoder, self.settings, self.frozen = encoder, settings, FrozenStates(encoder)
        encoder.kept = self.frozen.of
        self.train, self.dev = (_labelled(utterances, split) for split in ("train", "dev"))
        self.labels = training_labels(utterances)
        self.shifts = share_shifts(utterances, self.labels)
        self.lower: dict[Tokens, Tensor] = {}
        self.precision = resolve_precision(settings.precision, encoder.device)
        self.lr = settings.encoder_lr(encoder.depth - encoder.frozen_layers)
        self.head = nn.Linear(encoder.width, len(self.labels)).to(encoder.device)
        if self.precision == "bf16" and encoder.device.type == "cpu":
            encoder.model.set_attn_implementation("eager")  # The fused kernel is slow in bf16.
        if settings.lora_rank:
            self._add_adapters()
        body = nn.ParameterList(w for w in encoder.model.parameters() if w.requires_grad)
        self.module = nn.ModuleDict({"body": body, "head": self.head})
        groups = [
            {"params": list(part.parameters()), "lr": lr, "peak_lr": lr}
            for part, lr in ((body, self.lr), (self.head, settings.head_lr))
        ]
        self.optimisers = [torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)]

    def batches(self, epoch: int, random: np.random.Generator) -> list[list[Passage]]:
        rows = vary(self.train, self.settings.vary, random) if self.settings.vary else self.train
        passages = write_passages(self.encoder, rows, self.settings.context)
        if self.encoder.cut and (self.settings.vary or not self.lower):
            self.lower = {}
            for batch in progress(distinct_batches(p.tokens for p in passages), "Frozen layers"):
                self.lower.update(zip(batch, self.frozen.of(batch), strict=True))
        passages = [passage for passage in passages if any(u.label for u in passage.utterances)]
        lengths, counts = zip(*((len(p.tokens), len(p.spans)) for p in passages), strict=True)
        order = shuffled_batches(lengths, counts, self.settings.batch_size, random)
        return [[passages[row] for row in batch] for batch in order]

    def step(self, passages: Sequence[Passage]) -> Tensor:
        self.encoder.model.train()
        device, texts = self.encoder.device, [passage.tokens for passage in passages]
        with autocast(self.precision, device):
            states = self.encoder.last_states(texts, [self.lower[t] for t in texts if self.lower])
        logits = self.head(nn.functional.dropout(pool(states, passages), HEAD_DROPOUT))
        if self.shifts:
            shifts = np.stack([self.shifts[u.corpus] for p in passages for u in p.utterances])
            logits = logits + torch.from_numpy(shifts).to(device)
        targets = torch.tensor(self.classes(passages)).to(device, non_blocking=True)
        loss = nn.functional.cross_entropy(logits, targets)
        loss.backward()
        nn.utils.clip_grad_norm_(self.module.parameters(), MAX_GRADIENT_NORM)
        self.optimisers[0].step()
        self.optimisers[0].zero_grad()
        return loss

    @torch.no_grad()
    def score(self) -> Scores:
        passages = write_passages(self.encoder, self.dev, self.settings.context)
        vectors = embed_passages(self.encoder, passages, "Scoring dev", self.precision)
        probabilities = self.head(vectors.to(self.encoder.device)).softmax(dim=1)
        return dev_scores(probabilities.cpu().numpy(), np.array(self.classes(passages)))

    def after_epoch(self, state: TrainingState) -> None:
        epoch, score = len(state.history), state.history[-1]["dev_weighted_f1"]
        note(f"Fine-tuning, epoch {epoch} of {self.settings.epochs}: dev weighted F1 {score:.4f}")

    def classes(self, passages: Sequence[Passage]) -> list[int]:
        """A label that training lacks gets a class that is never predicted."""
        numbers = {None: UNLABELLED} | {label: n for n, label in enumerate(self.labels)}
        return [numbers.get(u.label, len(self.labels)) for p in passages for u in p.utterances]

    def adapter(self) -> Adapter:
        weights = self.encoder.model.state_dict().items()
        tuned = {name: weight.cpu() for name, weight in weights if ".lora_" in name}
        return replace(self.encoder.source, weights=self.encoder.source.weights | tuned)

    def _add_adapters(self) -> None:
        model, earlier = self.encoder.model, self.encoder.source
        if earlier.rank not in (0, self.settings.lora_rank):
            raise UserError(
                f"finetune.model is an adapter of rank {earlier.rank}. Set finetune.lora_rank to "
                "that, or to 0 to tune whole layers."
            )
        layers = {
            name: layer
            for name, layer in model.named_modules()
            if isinstance(layer, nn.Linear) and layer.weight.requires_grad and "pooler" not in name
        }
        model.requires_grad_(False)
        if self.precision == "bf16":
            for layer in layers.values():  # Cast once, where autocast would in every step
                layer.bfloat16()
            for weight in model.parameters():  # One left in the mapped file would hold all of it.
                weight.data = weight.data.clone()
        for name, layer in layers.items():
            model.set_submodule(name, Adapted(layer, self.settings.lora_rank))
        # Adapters need no dropout on attention, which costs a CPU a sixth of each step.
        for module in model.modules():
            dropout = getattr(module, "dropout", None)
            if hasattr(module, "is_causal") and isinstance(dropout, nn.Dropout):
                dropout.p = 0.0
        model.load_state_dict(earlier.weights, strict=False)


def _labelled(utterances: Sequence[Utterance], split: str) -> list[Utterance]:
    rows = [u for u in utterances if u.split == split]
    if not any(u.text and u.label for u in rows):
        raise UserError(
            f"No {split} utterance has both text and a label. "
            "Add some, or take text out of corpus.modalities."
        )
    return rows
