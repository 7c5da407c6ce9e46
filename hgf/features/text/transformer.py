"""Text features from transformer encoders, each fine-tuned on the training split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from hgf.data.schema import Utterance
from hgf.features.extractor import Extractor
from hgf.features.text.capitals import recased
from hgf.features.text.settings import FinetuneSettings
from hgf.vectors import Vectors

PART = "encoder-{}"  # The folder of each of several
OF_THE_HARDWARE = {"precision", "predict_in_bf16"}
USED_AFTER_TUNING = {"max_tokens", "context", "recase", "frozen_layers", "lora_rank"}


class Transformer(Extractor):
    """Several encoders are tuned apart, so that they err apart, and their features are joined."""

    Settings = FinetuneSettings
    extra_section = ("finetune", FinetuneSettings)

    def __init__(self, settings: FinetuneSettings) -> None:
        # PyTorch is imported late, so that checking the settings takes no time.
        from hgf.features.text.tuned_encoder import TunedEncoder

        super().__init__(settings)
        self.encoders = []
        for name in settings.models:
            for part in _parts(name):
                self.encoders.append(TunedEncoder(settings.model_copy(update={"model": part})))

    def fit(self, utterances: Sequence[Utterance]) -> None:
        for encoder in self.encoders[1:]:  # A wrong name is refused now, and not hours from now.
            encoder.require_tunable()
        for encoder in self.encoders:
            encoder.fit(self._as_read(utterances))

    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        return self.extract_again(utterances, {})

    def extract_again(self, utterances: Sequence[Utterance], memory: dict[Any, Any]) -> Vectors:
        utterances = self._as_read(utterances)
        parts = [
            encoder.extract(utterances, memory.setdefault(number, {}), self.disk_cache)
            for number, encoder in enumerate(self.encoders)
        ]
        joined = Vectors(sum(part.width for part in parts))
        for key in parts[0].by_key:
            joined.by_key[key] = np.concatenate([part.by_key[key] for part in parts])
        for part in parts:
            joined.flags |= part.flags
        return joined

    def save(self, folder: Path) -> None:
        for number, encoder in enumerate(self.encoders, start=1):
            encoder.save(folder / PART.format(number) if len(self.encoders) > 1 else folder)

    @classmethod
    def load(cls, folder: Path, settings: FinetuneSettings) -> Self:
        return cls(settings.model_copy(update={"model": str(folder)}))

    def facts(self) -> dict[str, Any]:
        only_for_tuning = FinetuneSettings.model_fields.keys() - USED_AFTER_TUNING - OF_THE_HARDWARE
        revisions = [encoder.revision for encoder in self.encoders if encoder.revision]
        return self.settings.model_dump(mode="json", exclude=only_for_tuning) | {
            "model": " + ".join(encoder.title for encoder in self.encoders),
            "revision": " + ".join(revisions) or None,
        }

    def origin(self) -> dict[str, Any]:
        each = [encoder.origin for encoder in self.encoders]
        if len(each) == 1:
            return each[0]
        settings = self.settings.model_dump(mode="json")
        return {"settings": settings, "versions": each[0]["versions"], "encoders": each}

    @classmethod
    def parameters_to_adapt(
        cls, section: str, facts: Mapping[str, Any], folder: str
    ) -> dict[str, Any]:
        """The encoder stays as it is, so that training begins at exactly the bundle's answers."""
        untuned = {"model": folder, "epochs": 0, "frozen_layers": 0}
        portable = {key: value for key, value in facts.items() if key not in OF_THE_HARDWARE}
        return super().parameters_to_adapt(section, portable | untuned, folder)

    def _as_read(self, utterances: Sequence[Utterance]) -> Sequence[Utterance]:
        if not self.settings.recase:
            return utterances
        return [replace(utterance, text=recased(utterance.text)) for utterance in utterances]


def _parts(name: str) -> list[str]:
    """The encoders in a folder that `save` filled with several; or else just `name`."""
    parts: list[str] = []
    while Path(name, PART.format(len(parts) + 1)).is_dir():
        parts.append(str(Path(name, PART.format(len(parts) + 1))))
    return parts or [name]
