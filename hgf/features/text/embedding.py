"""Run an encoder over passages, in batches of about one length, so that little is padding."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from hgf.compute.device import Precision, autocast
from hgf.compute.progress import progress
from hgf.features.text.passages import Encoder, Passage, Tokens

TOKENS_PER_BATCH = 2048
BATCHES_PER_POOL = 64


def pool(states: Tensor, passages: Sequence[Passage]) -> Tensor:
    """`(passages, tokens, width)` to `(utterances, width)`: the mean over each one's span."""
    spans = []
    for row, passage in enumerate(passages):
        spans += [(row, start, end) for start, end in passage.spans]
    shares = torch.zeros(len(spans), *states.shape[:2])
    for index, (row, start, end) in enumerate(spans):
        shares[index, row, start:end] = 1 / (end - start)
    return shares.flatten(1).to(states.device) @ states.flatten(0, 1).float()


@torch.no_grad()
def embed_passages(
    encoder: Encoder,
    passages: Sequence[Passage],
    title: str,
    precision: Precision = "fp32",
    found: dict[Tokens, Tensor] | None = None,
) -> Tensor:
    """A row for each utterance of each passage.

    `found` holds an earlier call's passages, which are not read again, and is left with this one's.
    """
    distinct = {passage.tokens: passage for passage in passages}
    found = {} if found is None else found
    for tokens in found.keys() - distinct.keys():
        del found[tokens]
    for batch in progress(distinct_batches(distinct.keys() - found.keys()), title):
        read = [distinct[tokens] for tokens in batch]
        with autocast(precision, encoder.device):
            states = encoder.read(batch)
        vectors = pool(states, read).cpu()
        found.update(zip(batch, vectors.split([len(p.spans) for p in read]), strict=True))
    return torch.cat([found[passage.tokens] for passage in passages])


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
    """Cut `order` into runs whose counts add up to about `size`."""
    runs: list[list[int]] = []
    held = 0
    for index in order:
        if not runs or held + counts[index] / 2 > size:
            runs.append([])
            held = 0
        runs[-1].append(index)
        held += counts[index]
    return runs
