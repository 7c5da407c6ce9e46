"""Made-up dialogues with random features."""

import numpy as np

from hgf.data.schema import GENDERS, Utterance
from hgf.graphs.build import build_graphs
from hgf.vectors import Vectors

DIMS = {"audio": 6, "text": 8, "visual": 5}
LABELS = ["anger", "joy", "neutral"]


def make_corpus(dialogues=6, length=7, dims=DIMS, signal=0.0, seed=0):
    """Utterances and features. With no `signal`, the features are pure noise."""
    random = np.random.default_rng(seed)
    utterances, features = [], {modality: Vectors(width) for modality, width in dims.items()}
    for split in ("train", "dev", "test"):
        for dialogue in range(dialogues):
            for turn in range(random.integers(1, length + 1)):
                label, speaker = random.integers(len(LABELS)), random.integers(4)
                utterance = Utterance(
                    split,
                    str(dialogue),
                    str(turn),
                    speaker=f"person {speaker}",
                    label=LABELS[label],
                    gender=GENDERS[speaker % 2],
                )
                utterances.append(utterance)
                for vectors in features.values():
                    vector = random.normal(size=vectors.width).astype("f4")
                    vector[label] += signal
                    vectors.by_key[utterance.key] = vector
    return utterances, features


def make_graphs(window=2, **options):
    return build_graphs(*make_corpus(**options), window)
