"""Fine-tune the encoder, choosing the epoch on dev. It resumes after a stop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hgf.compute.cache import entry_path
from hgf.compute.device import computing, describe_hardware, pick_device
from hgf.compute.memory import advising_on_memory, require_room_to_train
from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.schema import Utterance
from hgf.data.store import digest
from hgf.features.text.adapters import Adapter
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.head import TextHead
from hgf.features.text.settings import FinetuneSettings
from hgf.features.text.tuner import Tuner
from hgf.loop.epochs import fit, seed_step
from hgf.staleness.sources import code_digest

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
    """An encoder that comes with a `head` is kept as it is unless some epoch is better."""
    seed_step(settings.seed, 0)
    encoder = open_to_tune(source, settings)
    device, start = encoder.device, encoder.digest()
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
    checkpoint = entry_path("finetune", _key(origin, tuner, utterances))
    start_counts = bool(head and settings.epochs)
    state = fit(tuner, checkpoint, settings.epochs, settings.seed, None, WARM_UP, start_counts)
    return Tuned(
        tuner.adapter() if settings.lora_rank else encoder,
        TextHead(tuner.labels, **tuner.head.cpu().state_dict()) if state.best else head,
        origin | {"epoch": state.best_epoch, "start": state.start, "history": state.history},
    )


def open_to_tune(source: Adapter, settings: FinetuneSettings) -> TextEncoder:
    device, merged = pick_device(), not settings.lora_rank
    encoder = TextEncoder(source, settings.frozen_layers, settings.max_tokens, device, merged)
    encoder.require_first_token_reads_text()
    return encoder


def _key(origin: dict[str, Any], tuner: Tuner, utterances: Sequence[Utterance]) -> str:
    recipe = origin["settings"] | {"model": "", "pack_encoder": False}
    start = [weight.double().sum().item() for weight in tuner.module.state_dict().values()]
    texts = tuner.encoder.tokenize([u.text for u in utterances])
    data = [repr(u) for u in utterances]
    return digest(origin | {"settings": recipe}, start, texts, data, code_digest(__name__))
