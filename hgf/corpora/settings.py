"""The `corpus` section of params.yaml, and the built-in readers."""

from typing import Any, Literal

from pydantic import Field, PositiveInt, ValidationInfo, field_validator

from hgf.components.kind import Kind
from hgf.components.settings import Naming
from hgf.data.schema import MODALITIES, Modality, Split

READERS: Kind = Kind(
    "corpus.kind",
    "CorpusReader",
    {
        name: f"hgf.corpora.readers.{name}"
        for name in ("table", "meld", "iemocap", "features", "dailydialog", "goemotions", "mix")
    },
    listed={"labels": None, "test_session": 5},
    beside=("root", "modalities", "min_coverage", "language", "most", "folds", "fold", "fold_by"),
)


class CorpusSettings(Naming):
    kind: str
    root: str = Field(min_length=1)
    modalities: tuple[Modality, ...] = MODALITIES
    min_coverage: float = Field(0.9, ge=0, le=1)
    language: str = Field("en", pattern="^[a-z]{2,3}$")
    most: PositiveInt | dict[Split, PositiveInt] | None = None
    folds: int | None = Field(None, ge=2, le=1000)
    fold: int = Field(0, ge=0)
    fold_by: Literal["dialogue", "speaker"] = "dialogue"

    @field_validator("fold", "fold_by")
    @classmethod
    def _fits_the_folds(cls, value: Any, info: ValidationInfo) -> Any:
        folds = info.data.get("folds")
        if folds is None and value not in (0, "dialogue"):
            raise ValueError("That would do nothing: set corpus.folds too")
        if folds and isinstance(value, int) and value >= folds:
            raise ValueError(f"The {folds} folds count from 0 to {folds - 1}")
        return value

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
