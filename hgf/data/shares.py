"""Corpora differ in how common each class is. A model should learn the words, not the corpus."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hgf.data.schema import Utterance


def share_shifts(utterances: Sequence[Utterance], labels: Sequence[str]) -> dict[str, np.ndarray]:
    """Each corpus's log class shares, less the first's. Nothing, where there is just one.

    Added to the logits in training alone, they leave a model with the first corpus's shares.
    """
    counts = Counter((u.corpus, u.label) for u in utterances if u.split == "train")
    logs = {}
    for corpus in dict.fromkeys(corpus for corpus, _ in counts):
        found = np.array([counts[corpus, label] + 1 for label in labels], np.float32)
        logs[corpus] = np.log(found / found.sum())
    if len(logs) < 2:
        return {}
    return {corpus: shares - next(iter(logs.values())) for corpus, shares in logs.items()}
