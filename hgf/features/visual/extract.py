"""Visual features: the face network's pooled last block, averaged over an utterance's faces."""

from pathlib import Path

import numpy as np

from hgf.features.visual.crops import FaceCrops
from hgf.params import Settings
from hgf.vectors import Vectors


class VisualSettings(Settings):
    weights: str


def extract_visual(crops: FaceCrops, weights: Path) -> Vectors:
    if not crops.by_key:
        return Vectors(width=0, flags=crops.flags)
    from hgf.device import pick_device
    from hgf.features.visual.densenet import WIDTH, load_network

    network = load_network(weights).to(pick_device())
    each = network.embed_all(np.concatenate([*crops.by_key.values()])).cpu()
    parts = each.split([len(faces) for faces in crops.by_key.values()])
    features = {
        key: part.mean(dim=0).numpy() for key, part in zip(crops.by_key, parts, strict=True)
    }
    return Vectors(WIDTH, features, crops.flags)
