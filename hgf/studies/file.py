"""What a study's YAML file may hold."""

import difflib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    ConfigDict,
    Discriminator,
    Field,
    NonNegativeInt,
    Tag,
    ValidationError,
    model_validator,
)

from hgf.components.settings import Settings, read_params
from hgf.errors import UserError

MOST_RUNS = 1000
UNION_TAGS = ("", "range", "float", "list[str]")  # pydantic puts these among a fault's keys.
Values = dict[str, Any]
Choices = Annotated[list[Any], Field(min_length=1)]


class Range(Settings):
    """The values that a search may draw. They are whole numbers if both ends are."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("Make low less than high, and with log more than 0")
        return self


Space = Annotated[
    Annotated[Choices, Tag("")] | Annotated[Range, Tag("range")],
    Discriminator(lambda value: "range" if isinstance(value, dict | Range) else ""),
]


class Search(Settings):
    """The `search` section: which settings Optuna may vary, and over what."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    settings: dict[str, Space] = Field(min_length=1)
    trials: int = Field(20, ge=1, le=MOST_RUNS)
    seed: NonNegativeInt = 0
    variants: list[str] | None = None  # By default, all


class StudyFile(Settings):
    """The keys of the file, which docs/studies.md explains."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    title: str = ""
    variants: dict[str, Values | None] = Field(default_factory=dict)
    shared: Values = Field(default_factory=dict)
    grid: dict[str, Choices] = Field(default_factory=dict)
    search: Search | None = None
    predictions: dict[str, Path] = Field(default_factory=dict)
    reference: str | list[str] = ""
    seeds: list[int] | None = None
    finetune_seeds: list[NonNegativeInt] = Field(default_factory=list)
    protocol: str = ""
    published: dict[str, dict[str, float]] = Field(default_factory=dict)


def read_study_file(path: Path) -> StudyFile:
    """A fault is reported by its key, with the nearest right one."""
    try:
        return StudyFile.model_validate(read_params(path))
    except ValidationError as error:
        fault = error.errors()[-1]
        place = [str(part) for part in fault["loc"] if part not in UNION_TAGS]
        advice = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            known = (StudyFile, Search, Range)[min(len(place), 3) - 1].model_fields
            near = difflib.get_close_matches(place[-1], known, n=1)
            advice = f"Unknown key. {f'Try {near[0]}' if near else 'Use ' + ', '.join(known)}"
        raise UserError(f"{path}: {'.'.join(place)}: {advice}.") from error
