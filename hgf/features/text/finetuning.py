"""Fine-tune an encoder under a linear head, choosing the epoch on dev. It resumes after a stop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hgf.compute.cache import entry_path
from hgf.compute.device import (
    autocast,
    computing,
    describe_hardware,
    pick_device,
    resolve_precision,
)
from hgf.compute.memory import advising_on_memory, require_room_to_train
from hgf.compute.progress import note, progress
from hgf.compute.versions import versions
from hgf.data.schema import Utterance, training_labels
from hgf.data.shares import share_shifts
from hgf.data.store import digest
from hgf.errors import UserError
from hgf.features.cache import Cache
from hgf.features.text.adapters import Adapted, Adapter
from hgf.features.text.embedding import distinct_batches, embed_passages, pool, shuffled_batches
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.head import TextHead
from hgf.features.text.passages import Passage, Tokens, write_passages
from hgf.features.text.settings import FinetuneSettings
from hgf.features.text.variation import vary
from hgf.loop.dev_scores import dev_scores
from hgf.loop.epochs import Learner, fit, seed_step
from hgf.loop.state import Scores, TrainingState
from hgf.staleness.sources import code_digest

WEIGHT_DECAY = 0.01
HEAD_DROPOUT = 0.1
MAX_GRADIENT_NORM = 1.0
UNLABELLED = -100  # What cross_entropy ignores
WARM_UP = 0.1
FEWER_WEIGHTS = "Set finetune.lora_rank=16, or finetune.frozen_layers=-4 to tune the top four."


@dataclass(frozen=True)
class Tuned:
    encoder: TextEncoder | Adapter
    head: TextHead | None  # None if it was never trained
    origin: dict[str, Any]


@advising_on_memory(
    "Fine-tuning", f"Lower finetune.batch_size or finetune.max_tokens. {FEWER_WEIGHTS}"
)
@computing()
def tune(
    source: Adapter,
    head: TextHead | None,
    settings: FinetuneSettings,
    utterances: Sequence[Utterance],
) -> Tuned:
    """Tune `source` on train. If it comes with a `head`, it is kept unless an epoch is better."""
    seed_step(settings.seed, 0)
    encoder = open_to_tune(source, settings)
    device = encoder.device
    start = encoder.digest()
    tuner = Tuner(encoder, utterances, settings)
    if settings.epochs:
        require_room_to_train(encoder.model, "Fine-tuning", FEWER_WEIGHTS)
        note(f"Fine-tuning on {device} ({describe_hardware(device)})")
    if head:
        head.start(tuner.head, tuner.labels)
    origin = {
        "settings": settings.model_dump() | {"lr": tuner.lr, "precision": tuner.precision},
        "revision": encoder.source.revision,
        "weights_sha256": start,
        "layers": encoder.depth,
        "frozen_layers": encoder.frozen_layers,
        "versions": versions("torch", "transformers"),
        "hardware": describe_hardware(device),
    }
    checkpoint = entry_path("finetune", _checkpoint_key(origin, tuner, utterances))
    start_counts = bool(head and settings.epochs)
    state = fit(tuner, checkpoint, settings.epochs, settings.seed, None, WARM_UP, start_counts)
    return Tuned(
        tuner.adapter() if settings.lora_rank else encoder,
        TextHead(tuner.labels, **tuner.head.cpu().state_dict()) if state.best else head,
        origin | {"epoch": state.best_epoch, "start": state.start, "history": state.history},
    )


def open_to_tune(source: Adapter, settings: FinetuneSettings) -> TextEncoder:
    """The encoder, ready to be tuned. One that is not BERT-like is refused."""
    merged = not settings.lora_rank
    encoder = TextEncoder(
        source, settings.frozen_layers, settings.max_tokens, pick_device(), merged
    )
    encoder.require_first_token_reads_text()
    return encoder


class Tuner(Learner):
    """An encoder under a linear head, as the training loop takes it."""

    name = "Fine-tuning"
    rates = "finetune.lr or finetune.head_lr"

    def __init__(
        self, encoder: TextEncoder, utterances: Sequence[Utterance], settings: FinetuneSettings
    ) -> None:
        self.encoder = encoder
        self.settings = settings
        encoder.keep_frozen_states(Cache())
        self.train = _labelled(utterances, "train")
        self.dev = _labelled(utterances, "dev")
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
                self.lower.update(zip(batch, self.encoder.frozen_states(batch), strict=True))
        passages = [passage for passage in passages if any(u.label for u in passage.utterances)]
        lengths = [len(passage.tokens) for passage in passages]
        counts = [len(passage.spans) for passage in passages]
        order = shuffled_batches(lengths, counts, self.settings.batch_size, random)
        return [[passages[row] for row in batch] for batch in order]

    def step(self, passages: Sequence[Passage]) -> Tensor:
        self.encoder.model.train()
        device = self.encoder.device
        texts = [passage.tokens for passage in passages]
        lower = [self.lower[tokens] for tokens in texts] if self.lower else []
        with autocast(self.precision, device):
            states = self.encoder.last_states(texts, lower)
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
        epoch = len(state.history)
        score = state.history[-1]["dev_weighted_f1"]
        note(f"Fine-tuning, epoch {epoch} of {self.settings.epochs}: dev weighted F1 {score:.4f}")

    def classes(self, passages: Sequence[Passage]) -> list[int]:
        """Each utterance's class. A label that training lacks gets one that is never predicted."""
        numbers = {None: UNLABELLED} | {label: n for n, label in enumerate(self.labels)}
        return [numbers.get(u.label, len(self.labels)) for p in passages for u in p.utterances]

    def adapter(self) -> Adapter:
        weights = self.encoder.model.state_dict().items()
        tuned = {name: weight.cpu() for name, weight in weights if ".lora_" in name}
        return replace(self.encoder.source, weights=self.encoder.source.weights | tuned)

    def _add_adapters(self) -> None:
        model = self.encoder.model
        earlier = self.encoder.source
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


def _checkpoint_key(origin: dict[str, Any], tuner: Tuner, utterances: Sequence[Utterance]) -> str:
    recipe = origin["settings"] | {"model": "", "pack_encoder": False}
    start = [weight.double().sum().item() for weight in tuner.module.state_dict().values()]
    texts = tuner.encoder.tokenize([u.text for u in utterances])
    data = [repr(u) for u in utterances]
    return digest(origin | {"settings": recipe}, start, texts, data, code_digest(__name__))
