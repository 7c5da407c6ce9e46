"""Text features from transformer encoders, each fine-tuned on the training split."""

from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np

from hgf.components.settings import Settings as NoSettings
from hgf.components.settings import read_section
from hgf.data.schema import Utterance
from hgf.features.extractor import Extractor
from hgf.features.text.member import Member
from hgf.features.text.settings import FinetuneSettings
from hgf.vectors import Vectors

PART = "encoder-{}"  # The folder of each of several


class Transformer(Extractor):
    """Several encoders are tuned apart, so that they err apart, and their features are joined."""

    Settings = FinetuneSettings

    def __init__(self, settings: FinetuneSettings, folder: str = "") -> None:
        super().__init__(settings)
        names = [
            part for name in ([folder] if folder else settings.models) for part in _parts(name)
        ]
        self.members = [Member(settings.model_copy(update={"model": name})) for name in names]

    @classmethod
    def settings_from(cls, own: Mapping[str, Any], params: Mapping[str, Any]) -> FinetuneSettings:
        owner = "transformer, whose settings are under finetune"
        read_section({"text": own}, "text", NoSettings, owner, beside=["extractor"])
        return read_section(params, "finetune", FinetuneSettings)

    def fit(self, utterances: Sequence[Utterance]) -> None:
        for member in self.members[1:]:  # Now, and not hours from now
            member.require_tunable()
        for member in self.members:
            member.fit(utterances)

    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        return self.extract_again(utterances, {})

    def extract_again(self, utterances: Sequence[Utterance], memory: dict[Any, Any]) -> Vectors:
        each = [
            member.extract(utterances, memory.setdefault(number, {}), self.cached)
            for number, member in enumerate(self.members)
        ]
        joined = {key: np.concatenate([one.by_key[key] for one in each]) for key in each[0].by_key}
        flags = {key: found for one in each for key, found in one.flags.items()}
        return Vectors(sum(one.width for one in each), joined, flags)

    def save(self, folder: Path) -> None:
        for number, member in enumerate(self.members, start=1):
            member.save(folder / PART.format(number) if len(self.members) > 1 else folder)

    @classmethod
    def load(cls, folder: Path, settings: FinetuneSettings) -> Self:
        return cls(settings, str(folder))

    def facts(self) -> dict[str, Any]:
        kept = {"max_tokens", "context", "frozen_layers", "precision", "lora_rank"}
        revisions = [member.revision for member in self.members if member.revision]
        return self.settings.model_dump(include=kept) | {
            "model": " + ".join(member.title for member in self.members),
            "revision": " + ".join(revisions) or None,
        }

    def origin(self) -> dict[str, Any]:
        each = [member.made for member in self.members]
        if len(each) == 1:
            return each[0]
        settings = self.settings.model_dump(mode="json")
        return {"settings": settings, "versions": each[0]["versions"], "encoders": each}


def _parts(name: str) -> list[str]:
    """A folder that `save` filled with several encoders stands for them all."""
    parts = takewhile(Path.is_dir, (Path(name, PART.format(number)) for number in count(1)))
    return [*map(str, parts)] or [name]
