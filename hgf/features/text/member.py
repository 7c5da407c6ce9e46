"""One of the text extractor's encoders: tuned, run and saved."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hgf.compute.device import computing, pick_device, resolve_precision
from hgf.data.schema import SPLITS, Utterance
from hgf.features.text.adapters import Adapter
from hgf.features.text.embedding import embed_passages
from hgf.features.text.head import TextHead
from hgf.features.text.packed import PackedEncoder
from hgf.features.text.passages import Encoder, write_passages
from hgf.features.text.settings import FinetuneSettings
from hgf.loop.epochs import seed_step
from hgf.vectors import Vectors

if TYPE_CHECKING:
    from hgf.features.text.encoder import TextEncoder


class Member:
    def __init__(self, settings: FinetuneSettings) -> None:
        [self.name], self.settings = settings.models, settings
        self.source, self.head = Adapter.of(self.name), TextHead.read(Path(self.name))
        self.revision = self.source.revision
        self.made: dict[str, Any] = {}
        self._whole: TextEncoder | None = None
        self._packed: PackedEncoder | None = None

    @property
    def title(self) -> str:
        """Its name, without the folders that lead to it."""
        model = Path(self.source.base if self.revision else self.name)
        return model.name if model.is_absolute() or model.is_dir() else model.as_posix()

    @computing()
    def require_tunable(self) -> None:
        from hgf.features.text.tuning import open_to_tune

        open_to_tune(self.source, self.settings)

    def fit(self, utterances: Sequence[Utterance]) -> None:
        from hgf.features.text.tuning import tune

        tuned = tune(self.source, self.head, self.settings, utterances)
        self.head, self.made, self.revision = tuned.head, tuned.origin, tuned.origin["revision"]
        if isinstance(tuned.encoder, Adapter):
            self.source = tuned.encoder
        else:
            self.source, self._whole = Adapter(tuned.encoder.name), tuned.encoder

    @computing()
    def extract(
        self, utterances: Sequence[Utterance], memory: dict[Any, Any], cached: bool
    ) -> Vectors:
        encoder = self._encoder(cached)
        vectors = Vectors(encoder.width)
        # Split by split, as in fine-tuning, so that its frozen states are found again.
        for split in SPLITS:
            rows = [utterance for utterance in utterances if utterance.split == split]
            if passages := write_passages(encoder, rows, self.settings.context):
                # Only training reads the train split's features, so they take its precision.
                wanted = self.settings.precision if split == "train" and cached else "fp32"
                precision = resolve_precision(wanted, encoder.device)
                keys = [utterance.key for passage in passages for utterance in passage.utterances]
                known = memory.setdefault(split, {})
                embedded = embed_passages(encoder, passages, "text", precision, known).numpy()
                vectors.by_key.update(zip(keys, embedded, strict=True))
                vectors.flags |= {u.key: ["text_truncated"] for p in passages for u in p.truncated}
        return vectors

    def save(self, folder: Path) -> None:
        """Just the adapter, where the hub holds the rest at a pinned revision."""
        if self.source.weights and self.source.revision and not self.settings.pack_encoder:
            self.source.save(folder)
        else:
            with computing():
                seed_step(0, 0)  # A pooler that the encoder lacks is drawn at random.
                self._in_transformers(cached=False).save(folder)
        if self.head:
            self.head.write(folder)

    def _encoder(self, cached: bool) -> Encoder:
        """As it now is, loaded once."""
        reuses_states = cached and self.settings.frozen_layers
        if not (self._whole or self._packed or reuses_states) and pick_device().type == "cpu":
            self._packed = PackedEncoder.open(self.source, self.settings.max_tokens)
        return self._packed or self._in_transformers(cached)

    def _in_transformers(self, cached: bool) -> "TextEncoder":
        from hgf.features.text.encoder import TextEncoder
        from hgf.features.text.frozen import FrozenStates

        if not self._whole:
            frozen_layers = self.settings.frozen_layers if cached else 0
            limit = self.settings.max_tokens
            self._whole = TextEncoder(self.source, frozen_layers, limit, pick_device())
            self._whole.kept = FrozenStates(self._whole).of
        if not cached:
            self._whole.kept = None
        return self._whole
