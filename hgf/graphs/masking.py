"""An account of what the model did not get to see."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from hgf.data.schema import SPLITS, Utterance
from hgf.vectors import Vectors


def flags_of(utterance: Utterance, features: Mapping[str, Vectors]) -> set[str]:
    """An utterance's own flags, and those that any modality's extractor gave it."""
    flags = set(utterance.flags)
    for vectors in features.values():
        flags.update(vectors.flags.get(utterance.key, ()))
    return flags


def describe_masking(
    utterances: Sequence[Utterance], features: Mapping[str, Vectors]
) -> dict[str, Any]:
    """Masked utterances for each modality and split, and every flag on every utterance."""
    masked = {}
    for modality, vectors in features.items():
        counts = Counter(u.split for u in utterances if u.key not in vectors.by_key)
        masked[modality] = {split: counts[split] for split in SPLITS}
    flags = {u.key: sorted(flags_of(u, features)) for u in utterances}
    return {"masked": masked, "flags": {key: found for key, found in flags.items() if found}}
