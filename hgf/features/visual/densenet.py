"""DenseNet-BC-100 for grey faces. Its pooled last block is the 342-d visual feature."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import DenseNet

from hgf.compute.progress import progress
from hgf.data.weights import Weights, read_weights, write_weights

WIDTH = 342
EXPRESSIONS = (
    "neutral", "happiness", "surprise", "sadness", "anger", "disgust", "fear", "contempt",
)  # fmt: skip
SHIPPED_WEIGHTS = Path(__file__).parent / "weights/densenet-ferplus.safetensors"
CPU_BATCH, GPU_BATCH = 16, 512  # On a CPU, more faces than this outgrow the caches.


class FaceNetwork(nn.Module):
    """torchvision's DenseNet with a stem of one 3x3, stride-2 convolution.

    Faces are `(count, height, width)` grey levels of any size and scale: each is resized to
    `size` pixels and standardised here, so that training and extraction cannot differ.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        stock = DenseNet(12, (16, 16, 16), 24, num_classes=len(EXPRESSIONS))
        self.stem = nn.Conv2d(1, 24, kernel_size=3, stride=2, padding=1, bias=False)
        self.blocks = stock.features[4:]
        self.classifier = stock.classifier
        self.to(memory_format=torch.channels_last)

    def embed(self, faces: Tensor) -> Tensor:
        pixels = functional.interpolate(
            faces[:, None].float(), (self.size, self.size), mode="bilinear", antialias=True
        )
        spread, mean = torch.std_mean(pixels, dim=(2, 3), keepdim=True)
        maps = self.stem((pixels - mean) / spread.clamp(min=1.0))
        return self.blocks(maps.contiguous(memory_format=torch.channels_last)).relu().mean((2, 3))

    def forward(self, faces: Tensor) -> Tensor:
        return self.classifier(self.embed(faces))

    @torch.no_grad()
    def embed_all(self, faces: np.ndarray) -> Tensor:
        """The feature of each face, in evaluation mode."""
        self.eval()
        device = self.stem.weight.device
        size = CPU_BATCH if device.type == "cpu" else GPU_BATCH
        features = torch.empty(len(faces), WIDTH, device=device)
        for start in progress(range(0, len(faces), size), "Describing faces"):
            part = torch.tensor(faces[start : start + size], device=device)
            features[start : start + size] = self.embed(part)
        return features


def save_network(path: Path, weights: Weights, size: int, **facts: Any) -> None:
    write_weights(path, "face network", weights, size=size, **facts)


def load_network(path: Path = SHIPPED_WEIGHTS) -> FaceNetwork:
    weights, facts = read_weights(path, "face network")
    network = FaceNetwork(facts["size"])
    network.load_state_dict(weights)
    return network.eval()
