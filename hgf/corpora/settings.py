"""The `corpus` section of params.yaml, and the built-in readers."""

from typing import Any

from pydantic import Field, field_validator

from hgf.components.kind import Kind
from hgf.components.settings import Naming
from hgf.data.schema import MODALITIES, Modality

READERS = Kind(
    "corpus.kind",
    "CorpusReader",
    {
        name: f"hgf.corpora.{name}"
        for name in ("table", "meld", "iemocap", "features", "dailydialog", "goemotions", "mix")
    },
    listed={"labels": None, "test_session": 5},
    beside=("root", "modalities", "min_coverage"),
)


class CorpusSettings(Naming):
    kind: str
    root: str = Field(min_length=1)
    modalities: tuple[Modality, ...] = MODALITIES
    min_coverage: float = Field(0.9, ge=0, le=1)

    @field_validator("modalities", mode="before")
    @classmethod
    def _in_fixed_order(cls, value: Any) -> Any:
        names = value.split(",") if isinstance(value, str) else value
        if not isinstance(names, list | tuple):
            return value
        wanted = {str(name).strip().lower() for name in names}
        if not wanted or not wanted <= set(MODALITIES):
            raise ValueError(f"List one or more of {', '.join(MODALITIES)}")
        return [modality for modality in MODALITIES if modality in wanted]
