"""The linear classifier that an encoder was tuned under. Tuning that goes on starts from it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from hgf.data.weights import read_weights, write_weights

FILE = "head.safetensors"
UNHEARD_OF = -4.0  # The bias of a label that is new, so that it starts out losing to the others


@dataclass(frozen=True)
class TextHead:
    labels: list[str]
    weight: Tensor
    bias: Tensor

    @classmethod
    def read(cls, folder: Path) -> "TextHead | None":
        if not (folder / FILE).is_file():
            return None
        weights, facts = read_weights(folder / FILE, "text head")
        return cls(facts["labels"], **weights)

    def write(self, folder: Path) -> None:
        weights = {"weight": self.weight, "bias": self.bias}
        write_weights(folder / FILE, "text head", weights, labels=self.labels)

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        """Of each label, for each row of features."""
        logits = nn.functional.linear(torch.from_numpy(vectors), self.weight, self.bias)
        return logits.softmax(dim=1).numpy()

    @torch.no_grad()
    def start(self, layer: nn.Linear, labels: list[str]) -> None:
        """Give each label that this head knows its row."""
        if not set(labels) & set(self.labels):
            return
        for row, label in enumerate(labels):
            if label in self.labels:
                layer.weight[row] = self.weight[self.labels.index(label)]
                layer.bias[row] = self.bias[self.labels.index(label)]
            else:
                layer.weight[row] = 0
                layer.bias[row] = UNHEARD_OF
