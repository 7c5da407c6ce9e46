"""Fine-tune the encoder on the training split, choosing the epoch on dev."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from sklearn.metrics import f1_score
from torch import Tensor

from hgf.checkpoint import TrainingState, seed_step, set_learning_rates
from hgf.device import describe_hardware, pick_device
from hgf.errors import UserError
from hgf.features.text.batches import distinct_batches
from hgf.features.text.encoder import TextEncoder, Tokens
from hgf.features.text.extract import embed_passages
from hgf.features.text.frozen import FrozenStates
from hgf.features.text.passages import Passage, write_passages
from hgf.features.text.settings import FinetuneSettings
from hgf.features.text.tuner import UNLABELLED, Tuner
from hgf.hub import hub_revision
from hgf.memory import advising_on_memory, require_room_to_train
from hgf.progress import note, progress
from hgf.provenance import code_digest, versions
from hgf.runtime import cache_folder
from hgf.schema import Split, Utterance, training_labels
from hgf.store import digest

WARM_UP = 0.1
FEWER_LAYERS = "Tune fewer layers: finetune.frozen_layers=-4 tunes the top four."


@advising_on_memory(
    "Fine-tuning", f"Lower finetune.batch_size or finetune.max_tokens. {FEWER_LAYERS}"
)
def finetune(
    utterances: Sequence[Utterance], settings: FinetuneSettings, out: Path
) -> dict[str, Any]:
    """Save the tuned encoder in `out`, and say how it was made. It resumes after a stop."""
    device = pick_device()
    seed_step(settings.seed, 0)
    encoder = TextEncoder(settings.model, settings.frozen_layers, settings.max_tokens, device)
    require_room_to_train(encoder.model, "Fine-tuning", FEWER_LAYERS)
    train, dev = (_passages(utterances, s, encoder, settings.context) for s in ("train", "dev"))
    tuner = Tuner(encoder, training_labels(utterances), settings)
    origin = {
        "settings": settings.model_dump() | {"lr": tuner.lr, "precision": tuner.precision},
        "revision": hub_revision(settings.model),
        "weights_sha256": encoder.digest(),
        "layers": encoder.depth,
        "frozen_layers": len(encoder.frozen),
        "versions": versions("torch", "transformers"),
        "hardware": describe_hardware(device),
    }
    examples = [[(p.tokens, tuner.classes([p])) for p in split] for split in (train, dev)]
    key = digest(origin, examples, code_digest(__name__))
    path = cache_folder("finetune") / f"{key}.safetensors"
    state = TrainingState(path, tuner.tuned, [tuner.optimiser])
    state.resume()

    frozen = FrozenStates(encoder)
    lower = _lower_states(frozen, [passage.tokens for passage in train])
    train = [passage for passage in train if any(u.label for u in passage.utterances)]
    for epoch in range(len(state.history), settings.epochs):
        batches = tuner.batches(train, epoch)
        steps = len(batches) * settings.epochs
        for batch in progress(batches[state.step - epoch * len(batches) :], f"Epoch {epoch + 1}"):
            seed_step(settings.seed, state.step)
            set_learning_rates([tuner.optimiser], state.step, steps, WARM_UP)
            state.epoch_loss += tuner.step(batch, [lower[p.tokens] for p in batch if lower])
            if not math.isfinite(state.epoch_loss):
                raise UserError("Fine-tuning diverged. Lower finetune.lr or finetune.head_lr.")
            state.step += 1
            state.save_if_due()
        score = _weighted_f1(frozen, tuner, dev)
        state.end_epoch(len(batches), "dev_weighted_f1", score)
        state.save_if_due()
        note(f"Fine-tuning, epoch {epoch + 1} of {settings.epochs}: dev weighted F1 {score:.4f}")

    state.finish()
    encoder.save(out)
    return origin | {"epoch": state.best_epoch, "history": state.history}


def _passages(
    utterances: Sequence[Utterance], split: Split, encoder: TextEncoder, context: bool
) -> list[Passage]:
    rows = [u for u in utterances if u.split == split]
    if not any(u.text and u.label for u in rows):
        raise UserError(
            f"No {split} utterance has both text and a label. "
            "Add some, or take text out of corpus.modalities."
        )
    return write_passages(encoder, rows, context)


def _lower_states(frozen: FrozenStates, texts: Sequence[Tokens]) -> dict[Tokens, Tensor]:
    states: dict[Tokens, Tensor] = {}
    if frozen.encoder.frozen:
        for batch in progress(distinct_batches(texts), "Frozen layers"):
            states.update(zip(batch, frozen.of(batch), strict=True))
    return states


@torch.no_grad()
def _weighted_f1(frozen: FrozenStates, tuner: Tuner, dev: Sequence[Passage]) -> float:
    classes = torch.tensor(tuner.classes(dev))
    known = classes != UNLABELLED
    vectors = embed_passages(frozen, dev, "Scoring dev")[known]
    predicted = tuner.head.eval()(vectors.to(frozen.encoder.device)).argmax(dim=1).cpu()
    return float(f1_score(classes[known], predicted, average="weighted", zero_division=0))
