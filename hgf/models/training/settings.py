"""The `train` section of params.yaml."""

from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)

from hgf.components.settings import Settings


def _or_else(advice: str) -> WrapValidator:
    """Give `advice` for a wrong value. For a union, pydantic's message would name just one type."""

    def check(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError as error:
            raise ValueError(advice) from error

    return WrapValidator(check)


Label = Annotated[str, Field(coerce_numbers_to_str=True)]
ClassWeights = Annotated[
    Literal["none", "balanced"] | dict[Label, PositiveFloat],
    _or_else("Write none, balanced, or weights above 0 such as {fear: 3, neutral: 0.5}"),
]
BatchSize = Annotated[
    PositiveInt | Literal["auto"], _or_else("Write auto, or a whole number from 1")
]
Epochs = Annotated[NonNegativeInt | Literal["auto"], _or_else("Write auto, or a whole number")]


class TrainSettings(Settings):
    seeds: tuple[NonNegativeInt, ...] = Field((0, 1, 2, 3, 4), min_length=1)
    lr: PositiveFloat = 3e-4
    weight_decay: NonNegativeFloat = 1e-8
    batch_size: BatchSize = "auto"
    epochs: Epochs = "auto"
    patience: PositiveInt | None = 20
    modality_dropout: float = Field(0.25, ge=0, lt=1)
    class_weights: ClassWeights = "none"
    share_correction: float = Field(1, ge=0, le=1)
    precision: Literal["auto", "fp32", "bf16"] = "auto"

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("List each seed once")
        return seeds
