"""Low-rank adapters (Hu et al., 2021), stored as peft stores them, so that transformers opens them.

peft itself is not used: importing it would slow every prediction's start, for one matrix product.
"""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from hgf.data.store import read_json, write_json
from hgf.data.weights import Weights
from hgf.errors import UserError

CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"
PREFIX = "base_model.model."
SCALE = 2


class Adapted(nn.Module):
    """`y = W x + b + 2 B A x`. `B` starts at zero, so the layer starts as it was."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.lora_A = nn.Linear(base.in_features, rank, bias=False, device=base.weight.device)
        self.lora_B = nn.Linear(rank, base.out_features, bias=False, device=base.weight.device)
        nn.init.zeros_(self.lora_B.weight)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2).to(self.base.weight.dtype)
        plain = functional.linear(rows, self.base.weight, self.base.bias)
        changed = torch.addmm(plain, self.lora_A(rows), self.lora_B.weight.T, alpha=SCALE)
        return changed.unflatten(0, x.shape[:-1])


@dataclass
class Adapter:
    """An encoder, as its difference from `base`, which is a hub name or a folder."""

    base: str
    revision: str | None = None
    weights: Weights = field(default_factory=dict)  # `<layer>.lora_A.weight`, and the same for B

    @property
    def layers(self) -> list[str]:
        return sorted({name.rpartition(".lora_")[0] for name in self.weights})

    @property
    def rank(self) -> int:
        return min(next(iter(self.weights.values())).shape) if self.weights else 0

    @classmethod
    def of(cls, name: str) -> "Adapter":
        """The adapter in the folder `name`; or an empty one on top of any other encoder."""
        if not Path(name, CONFIG).is_file():
            return cls(name)
        config = read_json(Path(name, CONFIG))
        stored = load_file(Path(name, WEIGHTS))
        weights = {key.removeprefix(PREFIX): value.float() for key, value in stored.items()}
        found = cls(config["base_model_name_or_path"], config.get("revision"), weights)
        if any(config.get(key) != value for key, value in found._config().items()):
            raise UserError(
                f"{name} is an adapter that hgf did not make. Merge it with peft first."
            )
        return found

    def save(self, folder: Path) -> None:
        write_json(folder / CONFIG, self._config())
        named = {PREFIX + name: weight.contiguous() for name, weight in self.weights.items()}
        (folder / WEIGHTS).write_bytes(save(named))

    @torch.no_grad()
    def merge_into(self, weights: Weights, layers: list[str]) -> None:
        """Add the change for each of `layers` to the base's `weights`, in place."""
        for name in layers:
            down = self.weights[f"{name}.lora_A.weight"]
            up = self.weights[f"{name}.lora_B.weight"]
            weights[f"{name}.weight"].addmm_(up, down, alpha=SCALE)

    def _config(self) -> dict[str, object]:
        return {
            "peft_type": "LORA",
            "base_model_name_or_path": self.base,
            "revision": self.revision,
            "r": self.rank,
            "lora_alpha": SCALE * self.rank,
            "target_modules": self.layers,
        }
