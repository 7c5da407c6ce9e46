"""Corpora differ in how common each class is. A model should learn the words, not the corpus."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hgf.data.schema import Utterance


def share_shifts(utterances: Sequence[Utterance], labels: Sequence[str]) -> dict[str, np.ndarray]:
    """For each corpus of a mix, its log share of each of `labels`, less the first corpus's.

    They are added to the logits in training alone, which leaves a model with the first corpus's
    shares. The result is empty if there is only one corpus.
    """
    counts = Counter((u.corpus, u.label) for u in utterances if u.split == "train")
    logs = {}
    for corpus in dict.fromkeys(corpus for corpus, _ in counts):
        found = np.array([counts[corpus, label] + 1 for label in labels], np.float32)
        logs[corpus] = np.log(found / found.sum())
    if len(logs) < 2:
        return {}
    first = next(iter(logs.values()))
    return {corpus: shares - first for corpus, shares in logs.items()}
