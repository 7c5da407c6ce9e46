"""One of the text extractor's encoders: tuned, run and saved."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hgf.compute.device import Precision, computing, pick_device, resolve_precision
from hgf.compute.runtime import switch
from hgf.data.schema import SPLITS, Utterance
from hgf.features.cache import Cache
from hgf.features.text.adapters import Adapter
from hgf.features.text.embedding import embed_passages
from hgf.features.text.head import TextHead
from hgf.features.text.long_turns import joined, pieces_of
from hgf.features.text.packed import PackedEncoder
from hgf.features.text.passages import Encoder, write_passages
from hgf.features.text.settings import FinetuneSettings
from hgf.loop.epochs import seed_step
from hgf.vectors import Vectors

if TYPE_CHECKING:
    from hgf.features.text.encoder import TextEncoder


class TunedEncoder:
    """The one encoder that `settings.model` names. transformers is imported only if needed."""

    def __init__(self, settings: FinetuneSettings) -> None:
        self.settings = settings
        [self.name] = settings.models
        self.source = Adapter.of(self.name)
        self.head = TextHead.read(Path(self.name))
        self.revision = self.source.revision
        self.origin: dict[str, Any] = {}  # How it was tuned
        self._whole: TextEncoder | None = None
        self._packed: PackedEncoder | None = None

    @property
    def title(self) -> str:
        """Its name, without the folders that lead to it."""
        model = Path(self.source.base if self.revision else self.name)
        return model.name if model.is_absolute() or model.is_dir() else model.as_posix()

    @computing()
    def require_tunable(self) -> None:
        from hgf.features.text.finetuning import open_to_tune

        open_to_tune(self.source, self.settings)

    def fit(self, utterances: Sequence[Utterance]) -> None:
        from hgf.features.text.finetuning import tune

        tuned = tune(self.source, self.head, self.settings, utterances)
        self.head = tuned.head
        self.origin = tuned.origin
        self.revision = tuned.origin["revision"]
        if isinstance(tuned.encoder, Adapter):
            self.source = tuned.encoder
        else:
            self.source = Adapter(tuned.encoder.name)
            self._whole = tuned.encoder

    @computing()
    def extract(
        self, utterances: Sequence[Utterance], memory: dict[Any, Any], cache: Cache | None
    ) -> Vectors:
        """`memory` holds the passages of the last call. Only a corpus comes with a `cache`."""
        encoder = self._encoder(cache)
        vectors = Vectors(encoder.width)
        # Split by split, as in fine-tuning, so that its frozen states are found again.
        for split in SPLITS:
            rows = [u for u in utterances if u.split == split and u.text]
            if not rows:
                continue
            # Only training reads a corpus's train split, so those features take its precision.
            wanted = self.settings.precision if split == "train" and cache else "fp32"
            precision = resolve_precision(wanted, encoder.device)
            vectors.by_key |= self._embed(encoder, rows, precision, memory.setdefault(split, {}))
        return vectors

    def save(self, folder: Path) -> None:
        """Write the whole encoder; or just the adapter, if the hub holds the rest."""
        if self.source.weights and self.source.revision and not self.settings.pack_encoder:
            self.source.save(folder)
        else:
            with computing():
                seed_step(0, 0)  # A pooler that the encoder lacks is drawn at random.
                self._in_transformers(None).save(folder)
        if self.head:
            self.head.write(folder)

    def _embed(
        self, encoder: Encoder, rows: Sequence[Utterance], precision: Precision, known: dict
    ) -> dict[str, np.ndarray]:
        """Each utterance's feature. A long one's pieces are read as that many turns in a row."""
        pieces = {u.key: pieces_of(encoder, u.text) for u in rows}
        turns = []
        for utterance in rows:
            texts = pieces[utterance.key]
            turns += [replace(utterance, text=text) for text in texts] if texts[1:] else [utterance]
        passages = write_passages(encoder, turns, self.settings.context)
        embedded = embed_passages(encoder, passages, "text", precision, known).numpy()

        places: dict[str, list[int]] = {}
        for place, turn in enumerate(u for passage in passages for u in passage.utterances):
            places.setdefault(turn.key, []).append(place)
        return {
            key: joined(embedded[at], pieces[key], self.head) if at[1:] else embedded[at[0]]
            for key, at in places.items()
        }

    def _encoder(self, cache: Cache | None) -> Encoder:
        """The tuned encoder, in its fastest form. It is loaded on first use, and then kept."""
        is_loaded = self._whole or self._packed
        reuses_states = cache and self.settings.frozen_layers
        if not (is_loaded or reuses_states) and pick_device().type == "cpu":
            is_quick = self.settings.predict_in_bf16 and not cache and switch("HGF_BF16")
            precision = resolve_precision("auto" if is_quick else "fp32", pick_device())
            self._packed = PackedEncoder.open(self.source, self.settings.max_tokens, precision)
        return self._packed or self._in_transformers(cache)

    def _in_transformers(self, cache: Cache | None) -> "TextEncoder":
        from hgf.features.text.encoder import TextEncoder

        if not self._whole:
            frozen_layers = self.settings.frozen_layers if cache else 0
            limit = self.settings.max_tokens
            self._whole = TextEncoder(self.source, frozen_layers, limit, pick_device())
            if cache:
                self._whole.keep_frozen_states(cache)
        return self._whole
