"""The `train` section of params.yaml."""

from typing import Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
)

from hgf.components.settings import Settings


class TrainSettings(Settings):
    seeds: tuple[NonNegativeInt, ...] = Field((0, 1, 2, 3, 4), min_length=1)
    lr: PositiveFloat = 3e-4
    weight_decay: NonNegativeFloat = 1e-8
    batch_size: PositiveInt = 32
    epochs: PositiveInt = 80
    patience: PositiveInt | None = 20
    modality_dropout: float = Field(0.25, ge=0, lt=1)
    share_correction: float = Field(1, ge=0, le=1)
    precision: Literal["auto", "fp32", "bf16"] = "auto"

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("List each seed once")
        return seeds
