"""A turn that is too long for the encoder is read in pieces, which then give it one feature."""

import re
from collections.abc import Sequence

import numpy as np

from hgf.data.emotions import counterpart
from hgf.features.text.head import TextHead
from hgf.features.text.passages import Encoder

PIECE_TOKENS = 32  # An encoder is tuned on short turns, and overlooks one sentence in a long one.
ROOM_FOR_SPEAKER = 3  # Tokens that a turn's letter takes in a passage
CLEARLY_EMOTIONAL = 0.3  # The most probability that such a piece leaves for neutral
BREAKS = (re.compile(r"[.!?]\s+|[。！？।]"), re.compile(r"\s+"))  # Sentences, or else words


def pieces_of(encoder: Encoder, text: str) -> list[str]:
    """The text alone if the encoder can read it whole, or else its pieces, in order."""
    most = encoder.max_tokens - ROOM_FOR_SPEAKER
    if _fits(encoder, text, most):
        return [text]
    return _halved(encoder, text, min(PIECE_TOKENS, most))


def joined(vectors: np.ndarray, pieces: Sequence[str], head: TextHead | None) -> np.ndarray:
    """The most emotional piece's feature, if it is clearly so, or else the mean of them all.

    In a mean, ten calm sentences would drown one outburst.
    """
    neutral = counterpart("neutral", head.labels) if head else None
    if head and neutral:
        calm = head.probabilities(vectors)[:, head.labels.index(neutral)]
        if calm.min() <= CLEARLY_EMOTIONAL:
            return vectors[calm.argmin()]
    return np.average(vectors, axis=0, weights=list(map(len, pieces))).astype(vectors.dtype)


def _fits(encoder: Encoder, text: str, most: int) -> bool:
    # A token holds at least a byte, so most turns need not be tokenised twice.
    if len(text.encode()) + ROOM_FOR_SPEAKER <= most:
        return True
    return len(text) < 2 or len(encoder.tokenize([text], limit=most + 1)[0]) <= most


def _halved(encoder: Encoder, text: str, most: int) -> list[str]:
    if _fits(encoder, text, most):
        return [text]
    cut = _break_near_middle(text)
    halves = (text[:cut].strip(), text[cut:].strip())
    return [piece for half in halves if half for piece in _halved(encoder, half, most)]


def _break_near_middle(text: str) -> int:
    middle = len(text) // 2
    for pattern in BREAKS:
        places = [found.end() for found in pattern.finditer(text) if found.end() < len(text)]
        if places:
            return min(places, key=lambda place: abs(place - middle))
    return middle
