"""DenseNet-BC-100 for grey faces. Its pooled last block is the 342-d visual feature."""

from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hgf.compute.progress import progress
from hgf.data.weights import Weights, read_weights, write_weights

STEM, GROWTH, BLOCKS, LAYERS = 24, 12, 3, 16
WIDTH = 342
EXPRESSIONS = (
    "neutral", "happiness", "surprise", "sadness", "anger", "disgust", "fear", "contempt",
)  # fmt: skip
SHIPPED_WEIGHTS = Path(__file__).parent / "weights/densenet-ferplus.safetensors"
CPU_BATCH, GPU_BATCH = 16, 512  # On a CPU, more faces than this outgrow the caches.


class _DenseLayer(nn.Module):
    """It adds `GROWTH` maps to all that came before."""

    def __init__(self, maps: int) -> None:
        super().__init__()
        self.norm1, self.conv1 = nn.BatchNorm2d(maps), _convolution(maps, 4 * GROWTH, 1)
        self.norm2, self.conv2 = nn.BatchNorm2d(4 * GROWTH), _convolution(4 * GROWTH, GROWTH, 3)

    def forward(self, x: Tensor) -> Tensor:
        narrowed = self.conv1(self.norm1(x).relu_())
        return torch.cat([x, self.conv2(self.norm2(narrowed).relu_())], dim=1)


def _blocks() -> nn.Module:
    """The names are torchvision's, as stored weights have them. Its import would take a second."""
    parts, maps = OrderedDict[str, nn.Module](), STEM
    for block in range(1, BLOCKS + 1):
        layers = ((f"denselayer{n + 1}", _DenseLayer(maps + n * GROWTH)) for n in range(LAYERS))
        parts[f"denseblock{block}"] = nn.Sequential(OrderedDict(layers))
        maps += LAYERS * GROWTH
        if block < BLOCKS:
            norm, conv = nn.BatchNorm2d(maps), _convolution(maps, maps // 2, 1)
            steps = OrderedDict(norm=norm, relu=nn.ReLU(True), conv=conv, pool=nn.AvgPool2d(2))
            parts[f"transition{block}"] = nn.Sequential(steps)
            maps //= 2
    parts["norm5"] = nn.BatchNorm2d(maps)
    return nn.Sequential(parts)


def _convolution(maps: int, out_maps: int, side: int) -> nn.Conv2d:
    layer = nn.Conv2d(maps, out_maps, side, padding=side // 2, bias=False)
    nn.init.kaiming_normal_(layer.weight)
    return layer


class FaceNetwork(nn.Module):
    """DenseNet (Huang et al., 2017) with a stem of one 3x3, stride-2 convolution.

    Faces are `(count, height, width)` grey levels of any size and scale: each is resized to
    `size` pixels and standardised here, so that training and extraction cannot differ.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.stem = nn.Conv2d(1, STEM, kernel_size=3, stride=2, padding=1, bias=False)
        self.blocks = _blocks()
        self.classifier = nn.Linear(WIDTH, len(EXPRESSIONS))
        nn.init.zeros_(self.classifier.bias)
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
