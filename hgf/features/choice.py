"""The `audio`, `text` and `visual` sections of params.yaml, and the extractors that they name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from hgf.components.kind import Kind
from hgf.components.settings import Naming, read_section
from hgf.data.schema import Modality, Utterance
from hgf.features.extractor import Extractor
from hgf.features.views import fitting_view, view
from hgf.staleness.sources import is_plugin
from hgf.vectors import Vectors

SHIPPED_FACE_WEIGHTS = "hgf/features/visual/weights/densenet-ferplus.safetensors"
EXTRACTORS: dict[str, Kind] = {
    "audio": Kind(
        "audio.extractor",
        "Extractor",
        {"is10": "hgf.features.audio.is10"},
        otherwise="hgf.features.audio.pretrained",
    ),
    "text": Kind("text.extractor", "Extractor", {"transformer": "hgf.features.text.transformer"}),
    "visual": Kind(
        "visual.extractor",
        "Extractor",
        {"densenet": "hgf.features.visual.extract"},
        listed={"weights": SHIPPED_FACE_WEIGHTS},
    ),
}


class ExtractorSettings(Naming):
    extractor: str = Field("", min_length=1)


def name_of(modality: str, params: Mapping[str, Any]) -> str:
    """By default, the first built-in."""
    named = read_section(params, modality, ExtractorSettings).extractor
    return named or next(iter(EXTRACTORS[modality].built_in))


@dataclass(frozen=True)
class Chosen:
    """An extractor, with the name that it was chosen by."""

    modality: Modality
    name: str
    extractor: Extractor

    @classmethod
    def new(cls, modality: Modality, params: Mapping[str, Any]) -> "Chosen":
        found, settings = choose(modality, params)
        extractor = found(settings)
        extractor.cached = True
        return cls(modality, name_of(modality, params), extractor)

    @classmethod
    def load(
        cls, modality: Modality, facts: Mapping[str, Any], folder: Path, root: Path | None = Path()
    ) -> "Chosen":
        name = name_of(modality, {modality: facts})
        found = EXTRACTORS[modality].find(name, root)
        own = {key: value for key, value in facts.items() if key in found.Settings.model_fields}
        return cls(modality, name, found.load(folder, found.Settings(**own)))

    def fit(self, utterances: Sequence[Utterance]) -> None:
        self.extractor.fit(fitting_view(utterances, self.modality, self.extractor.needs_source))

    def extract(
        self, utterances: Sequence[Utterance], memory: dict[Any, Any] | None = None
    ) -> Vectors:
        if not (wanted := view(utterances, self.modality, self.extractor.needs_source)):
            return Vectors(0)
        if memory is None:
            return self.extractor.extract(wanted)
        return self.extractor.extract_again(wanted, memory)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.extractor.save(folder)

    def facts(self) -> dict[str, Any]:
        folder = self.extractor.bundled_in or f"{self.modality}-encoder"
        needs = {} if self.extractor.needs_source else {"sourceless": True}
        return {"extractor": self.name} | self.extractor.facts() | {"bundled_in": folder} | needs


def choose(modality: str, params: Mapping[str, Any]) -> tuple[type[Extractor], Any]:
    """The class and its settings, checked. No network is loaded."""
    kind, name = EXTRACTORS[modality], name_of(modality, params)
    found, own = kind.find(name), read_section(params, modality, ExtractorSettings).own
    if "extractor" in found.Settings.model_fields:
        own["extractor"] = name
    if str(own.get("weights")).endswith(SHIPPED_FACE_WEIGHTS):  # Wherever hgf is installed
        own["weights"] = SHIPPED_FACE_WEIGHTS
    return found, found.settings_from(own, params) or kind.settings_for(found, name, own)


def sourceless(params: Mapping[str, Any]) -> list[str]:
    """The modalities whose extractors need no media or words."""
    own = (modality for modality in EXTRACTORS if is_plugin(name_of(modality, params)))
    return [modality for modality in own if not choose(modality, params)[0].needs_source]
