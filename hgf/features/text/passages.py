"""What the encoder reads in one pass: an utterance alone, or a stretch of its dialogue."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Protocol

import torch

from hgf.data.schema import Dialogue, Utterance, group_dialogues
from hgf.errors import UserError

Tokens = tuple[int, ...]
MAX_PASSAGE_TOKENS = 512
FIRST_TOKEN = (0, 1)


class Encoder(Protocol):
    name: str
    width: int
    positions: int
    max_tokens: int
    device: torch.device

    def tokenize(self, texts: Sequence[str], limit: int | None = None) -> list[Tokens]: ...

    def read(self, batch: Sequence[Tokens]) -> torch.Tensor:
        """The last layer, without dropout: `(texts, longest, width)`."""


@dataclass
class Passage:
    """An utterance's feature is the mean of the last layer over its span of tokens."""

    tokens: Tokens
    utterances: list[Utterance] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)


def write_passages(
    encoder: Encoder, utterances: Sequence[Utterance], context: bool
) -> list[Passage]:
    spoken = [utterance for utterance in utterances if utterance.text]
    if context:
        return [part for d in group_dialogues(spoken) for part in _stretches(encoder, d)]
    texts = encoder.tokenize([utterance.text for utterance in spoken]) if spoken else []
    return [
        Passage(tokens, [utterance], [FIRST_TOKEN])
        for utterance, tokens in zip(spoken, texts, strict=True)
    ]


def _stretches(encoder: Encoder, dialogue: Dialogue) -> list[Passage]:
    """`<s> A: words </s> B: words </s>`, cut between utterances.

    Speakers are lettered by first appearance, so that names play no part.
    """
    if len(encoder.tokenize([""])[0]) != 2:
        raise UserError(f"'{encoder.name}' has no start and end tokens. Unset finetune.context.")
    places: dict[str, int] = {}
    numbers = [places.setdefault(u.speaker.casefold(), len(places)) for u in dialogue]
    lines = [f"{ascii_uppercase[n % 26]}: {u.text}" for n, u in zip(numbers, dialogue, strict=True)]
    limit = min(MAX_PASSAGE_TOKENS, encoder.positions)
    passages: list[Passage] = []
    for utterance, tokens in zip(dialogue, encoder.tokenize(lines), strict=True):
        opening, piece = tokens[:1], tokens[1:]
        if not passages or len(passages[-1].tokens) + len(piece) > limit:
            passages.append(Passage(opening))
        passage = passages[-1]
        passage.spans.append((len(passage.tokens), len(passage.tokens) + len(piece)))
        passage.tokens += piece
        passage.utterances.append(utterance)
    return passages
