"""From passages to a vector for each of their utterances."""

from collections.abc import Sequence

import torch
from torch import Tensor

from hgf.compute.device import Precision, autocast
from hgf.compute.progress import progress
from hgf.features.text.batches import distinct_batches
from hgf.features.text.passages import Encoder, Passage, Tokens


def pool(states: Tensor, passages: Sequence[Passage]) -> Tensor:
    """`(passages, tokens, width)` to `(utterances, width)`: the mean over each one's span."""
    spans = [(row, *span) for row, passage in enumerate(passages) for span in passage.spans]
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
