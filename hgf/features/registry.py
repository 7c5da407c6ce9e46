"""The built-in extractors, and the sections of params.yaml that name them."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from hgf.components.kind import Kind
from hgf.components.settings import Naming, Settings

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
        listed={"weights": None},
    ),
}


class ExtractorSettings(Naming):
    extractor: str = Field("", min_length=1)


class FacesSettings(Settings):
    fps: float = Field(3, gt=0, le=60)


def sourceless(params: Mapping[str, Any]) -> list[str]:
    """The modalities whose extractors need no media or words."""
    return [name for name, kind in EXTRACTORS.items() if not kind.choose(params).cls.needs_source]


def needs_face_crops(params: Mapping[str, Any]) -> bool:
    """Whether the visual extractor asks for the work of the `faces` stage."""
    return bool(EXTRACTORS["visual"].choose(params).cls.needs_face_crops)
