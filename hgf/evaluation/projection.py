"""Test utterances on a plane, by t-SNE: as the model gets them, and as its last heads do."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from hgf.graphs.batching import collate
from hgf.graphs.graphset import GraphSet
from hgf.models.stored import StoredModel

MOST_POINTS = 1500
COMPONENTS = 50
PERPLEXITY = 30


def project(model: StoredModel, graphs: GraphSet, labels: Mapping[str, str]) -> dict[str, Any]:
    """The points before and after the model, for the utterances whose keys `labels` has."""
    shown = [place for place, key in enumerate(graphs.keys) if key in labels]
    shown = sorted(np.random.default_rng(0).permutation(shown)[:MOST_POINTS])
    batch = collate(graphs.dialogues).to(next(model.network.parameters()).device)
    before = model.network.joined_features(batch).cpu().numpy()
    stages = {"Before the model": before, "After it": model.predict(graphs.dialogues).nodes}
    return {
        "labels": [labels[graphs.keys[place]] for place in shown],
        "points": {name: _plane(vectors[shown]) for name, vectors in stages.items()},
    }


def _plane(vectors: np.ndarray) -> np.ndarray:
    if min(vectors.shape) < 4:
        return np.pad(vectors, ((0, 0), (0, 1)))[:, :2]
    reduced = PCA(min(COMPONENTS, *vectors.shape), random_state=0).fit_transform(vectors)
    perplexity = min(PERPLEXITY, (len(vectors) - 1) / 3)
    return TSNE(perplexity=perplexity, random_state=0).fit_transform(reduced)
