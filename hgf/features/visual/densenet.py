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

STEM = 24  # Feature maps that enter the first block
GROWTH = 12  # Feature maps that each layer adds
LAYERS_IN_BLOCKS = (16, 16, 16)
WIDTH = 342
EXPRESSIONS = (
    "neutral", "happiness", "surprise", "sadness", "anger", "disgust", "fear", "contempt",
)  # fmt: skip
SHIPPED_WEIGHTS = Path(__file__).parent / "weights/densenet-ferplus.safetensors"
CPU_BATCH = 16  # More faces than this outgrow a CPU's caches.
GPU_BATCH = 512


class FaceNetwork(nn.Module):
    """DenseNet (Huang et al., 2017) with a stem of one 3x3, stride-2 convolution.

    It takes `(count, height, width)` grey levels of any size and scale. They are resized and
    standardised here, so that training and extraction cannot differ.

    Args:
        size: The side, in pixels, to which each face is resized.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.stem = nn.Conv2d(1, STEM, kernel_size=3, stride=2, padding=1, bias=False)
        # torchvision's first four layers are its own stem, which is made for large colour pictures.
        self.blocks = DenseNet(GROWTH, LAYERS_IN_BLOCKS, STEM).features[4:]
        self.classifier = nn.Linear(WIDTH, len(EXPRESSIONS))
        nn.init.zeros_(self.classifier.bias)
        self.to(memory_format=torch.channels_last)

    def embed(self, faces: Tensor) -> Tensor:
        """The feature of each face, as `(count, WIDTH)`."""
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
        """The feature of each of any number of faces, computed in batches in evaluation mode."""
        self.eval()
        device = self.stem.weight.device
        size = CPU_BATCH if device.type == "cpu" else GPU_BATCH
        features = torch.empty(len(faces), WIDTH, device=device)
        for start in progress(range(0, len(faces), size), "Describing faces"):
            part = torch.tensor(faces[start : start + size], device=device)
            features[start : start + size] = self.embed(part)
        return features


def save_network(path: Path, weights: Weights, size: int, **facts: Any) -> None:
    """Store a network's `weights`, with the `size` of face that it takes and any other `facts`."""
    write_weights(path, "face network", weights, size=size, **facts)


def load_network(path: Path = SHIPPED_WEIGHTS) -> FaceNetwork:
    """The network that is stored at `path`, in evaluation mode."""
    weights, facts = read_weights(path, "face network")
    network = FaceNetwork(facts["size"])
    network.load_state_dict(weights)
    return network.eval()
