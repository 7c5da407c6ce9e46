"""Text features from a transformer encoder, fine-tuned on the training split."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from hgf.components.settings import Settings as NoSettings
from hgf.components.settings import read_section
from hgf.components.sources import code_digest
from hgf.compute.cache import entry_path
from hgf.compute.device import computing, describe_hardware, pick_device, resolve_precision
from hgf.compute.memory import advising_on_memory, require_room_to_train
from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.schema import SPLITS, Utterance
from hgf.data.store import digest
from hgf.data.weights import as_arrays
from hgf.features.extractor import Extractor
from hgf.features.text.adapters import Adapter
from hgf.features.text.embedding import embed_passages
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.frozen import FrozenStates
from hgf.features.text.head import TextHead
from hgf.features.text.passages import write_passages
from hgf.features.text.settings import FinetuneSettings
from hgf.features.text.tuner import Tuner
from hgf.training.loop import fit, seed_step
from hgf.vectors import Vectors

WARM_UP = 0.1
FEWER_WEIGHTS = "Set finetune.lora_rank=16, or finetune.frozen_layers=-4 to tune the top four."


class Transformer(Extractor):
    Settings = FinetuneSettings

    def __init__(self, settings: FinetuneSettings, folder: str = "") -> None:
        super().__init__(settings)
        self.source = Adapter.of(folder or settings.model)
        self.head = TextHead.read(Path(folder or settings.model))
        self.revision = self.source.revision
        self.made: dict[str, Any] = {}
        self._frozen: FrozenStates | None = None

    @classmethod
    def settings_from(cls, own: Mapping[str, Any], params: Mapping[str, Any]) -> FinetuneSettings:
        owner = "transformer, whose settings are under finetune"
        read_section({"text": own}, "text", NoSettings, owner, beside=["extractor"])
        return read_section(params, "finetune", FinetuneSettings)

    @advising_on_memory(
        "Fine-tuning", f"Lower finetune.batch_size or finetune.max_tokens. {FEWER_WEIGHTS}"
    )
    @computing()
    def fit(self, utterances: Sequence[Utterance]) -> None:
        """Choose the epoch on dev. It resumes after a stop."""
        settings = self.settings
        seed_step(settings.seed, 0)
        encoder = self._encoder(merged=not settings.lora_rank)
        encoder.require_first_token_reads_text()
        start, self.revision = encoder.digest(), encoder.source.revision
        note(f"Fine-tuning on {encoder.device} ({describe_hardware(encoder.device)})")
        tuner = Tuner(encoder, utterances, settings)
        require_room_to_train(encoder.model, "Fine-tuning", FEWER_WEIGHTS)
        if self.head:
            self.head.start(tuner.head, tuner.labels)
        self.made = {
            "settings": settings.model_dump() | {"lr": tuner.lr, "precision": tuner.precision},
            "revision": self.revision,
            "weights_sha256": start,
            "layers": encoder.depth,
            "frozen_layers": encoder.frozen_layers,
            "versions": versions("torch", "transformers"),
            "hardware": describe_hardware(encoder.device),
        }
        checkpoint = entry_path("finetune", self._key(tuner, utterances))
        state = fit(
            tuner, checkpoint, settings.epochs, settings.seed, None, WARM_UP, bool(self.head)
        )
        self.made |= {"epoch": state.best_epoch, "start": state.start, "history": state.history}
        if state.best:
            self.head = TextHead(tuner.labels, **tuner.head.cpu().state_dict())
        if settings.lora_rank:
            self.source = tuner.adapter()
        else:
            self.source, self._frozen = Adapter(encoder.name), tuner.frozen

    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        return self.extract_again(utterances, {})

    @computing()
    def extract_again(self, utterances: Sequence[Utterance], memory: dict[Any, Any]) -> Vectors:
        frozen = self.frozen()
        vectors = Vectors(frozen.encoder.width)
        # Split by split, as in fine-tuning, so that its frozen states are found again.
        for split in SPLITS:
            rows = [utterance for utterance in utterances if utterance.split == split]
            if passages := write_passages(frozen.encoder, rows, self.settings.context):
                # Only training reads the train split's features, so they take its precision.
                wanted = self.settings.precision if split == "train" and self.cached else "fp32"
                precision = resolve_precision(wanted, frozen.encoder.device)
                keys = [utterance.key for passage in passages for utterance in passage.utterances]
                embedded = embed_passages(frozen, passages, "text", precision, memory).numpy()
                vectors.by_key.update(zip(keys, embedded, strict=True))
                vectors.flags |= {u.key: ["text_truncated"] for p in passages for u in p.truncated}
        return vectors

    def frozen(self) -> FrozenStates:
        """The encoder as it now is, loaded once."""
        self._frozen = self._frozen or FrozenStates(self._encoder())
        if not self.cached:
            self._frozen.key = None
        return self._frozen

    def save(self, folder: Path) -> None:
        """Just the adapter, where the hub holds the rest at a pinned revision."""
        if self.source.weights and self.source.revision and not self.settings.pack_encoder:
            self.source.save(folder)
        else:
            with computing():
                seed_step(0, 0)  # A pooler that the encoder lacks is drawn at random.
                self.frozen().encoder.save(folder)
        if self.head:
            self.head.write(folder)

    @classmethod
    def load(cls, folder: Path, settings: FinetuneSettings) -> Self:
        return cls(settings, str(folder))

    def facts(self) -> dict[str, Any]:
        model = Path(self.source.base if self.revision else self.settings.model)
        name = model.name if model.is_absolute() or model.is_dir() else model.as_posix()
        kept = {"max_tokens", "context", "frozen_layers", "precision", "lora_rank"}
        return self.settings.model_dump(include=kept) | {"model": name, "revision": self.revision}

    def origin(self) -> dict[str, Any]:
        return self.made

    def _encoder(self, merged: bool = True) -> TextEncoder:
        # With no layer frozen, no state is kept on disk.
        frozen_layers = self.settings.frozen_layers if self.cached else 0
        limit = self.settings.max_tokens
        return TextEncoder(self.source, frozen_layers, limit, pick_device(), merged)

    def _key(self, tuner: Tuner, utterances: Sequence[Utterance]) -> str:
        recipe = self.made["settings"] | {"model": "", "pack_encoder": False}
        start = [x.sum().item() for x in as_arrays(tuner.module.state_dict()).values()]
        texts = tuner.encoder.tokenize([u.text for u in utterances])
        data = [repr(u) for u in utterances]
        return digest(self.made | {"settings": recipe}, start, texts, data, code_digest(__name__))
