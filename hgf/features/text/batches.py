"""Batches of texts of about one length, so that little work goes into padding."""

from collections.abc import Iterable, Sequence

import numpy as np

from hgf.features.text.passages import Tokens

TOKENS_PER_BATCH = 2048
BATCHES_PER_POOL = 64


def distinct_batches(texts: Iterable[Tokens]) -> list[list[Tokens]]:
    """Each distinct text once. The batches depend only on the set of texts, not on their order."""
    batches: list[list[Tokens]] = []
    for tokens in sorted(set(texts), key=lambda tokens: (len(tokens), tokens)):
        if not batches or (len(batches[-1]) + 1) * len(tokens) > TOKENS_PER_BATCH:
            batches.append([])
        batches[-1].append(tokens)
    return batches


def shuffled_batches(
    lengths: Sequence[int], counts: Sequence[int], size: int, random: np.random.Generator
) -> list[list[int]]:
    """Indices for one epoch: shuffled, sorted by length within pools, the batches shuffled.

    A batch holds about `size` utterances, of which each text has its count.
    """
    order = random.permutation(len(lengths)).tolist()
    batches = []
    for pool in _runs(order, counts, size * BATCHES_PER_POOL):
        batches += _runs(sorted(pool, key=lengths.__getitem__), counts, size)
    return [batches[index] for index in random.permutation(len(batches))]


def _runs(order: list[int], counts: Sequence[int], size: int) -> list[list[int]]:
    runs: list[list[int]] = []
    held = 0
    for index in order:
        if not runs or held + counts[index] / 2 > size:
            runs.append([])
            held = 0
        runs[-1].append(index)
        held += counts[index]
    return runs
