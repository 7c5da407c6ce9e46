"""The `finetune` section of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from hgf.components.settings import Settings

Name = Annotated[str, Field(min_length=1)]


class FinetuneSettings(Settings):
    model: Name | Annotated[list[Name], Field(min_length=1)] = "FacebookAI/roberta-large"
    epochs: NonNegativeInt = 3
    frozen_layers: int = 0
    lora_rank: int = Field(0, ge=0, le=256)
    pack_encoder: bool = False
    context: bool = False
    recase: bool = False
    vary: float = Field(0, ge=0, le=1)
    lr: PositiveFloat | Literal["auto"] = "auto"
    head_lr: PositiveFloat = 3e-4
    batch_size: PositiveInt = 32
    max_tokens: int = Field(256, ge=8)
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    predict_in_bf16: bool = False
    seed: NonNegativeInt = 0

    @property
    def models(self) -> list[str]:
        return [self.model] if isinstance(self.model, str) else self.model

    def encoder_lr(self, tuned_layers: int) -> float:
        """The encoder's peak rate. With `auto`, the more layers are tuned, the lower it is."""
        if self.lr != "auto":
            return self.lr
        if self.lora_rank:
            return 4e-4 if tuned_layers <= 12 else 2e-4
        if tuned_layers <= 6:
            return 5e-5
        return 3e-5 if tuned_layers <= 12 else 1.5e-5
