"""Training dialogues, rewritten as new ones may come: cut short, or from a bare recogniser."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hgf.data.schema import Utterance, group_dialogues

CUT_CHANCE = 0.4  # After each turn of a dialogue that is cut


def bare(text: str) -> str:
    """With no capitals and no punctuation."""
    return " ".join(re.sub(r"[^\w\s']", " ", text.lower().replace("’", "'")).split()) or text


def vary(
    utterances: Sequence[Utterance], chance: float, random: np.random.Generator
) -> list[Utterance]:
    """A piece's last turn has only its past to go on, and a piece of one turn has nothing."""
    varied = []
    for dialogue in group_dialogues(utterances):
        is_cut, is_bare = random.random(2) < (chance, chance / 2)
        pieces = np.cumsum(random.random(len(dialogue)) < CUT_CHANCE * is_cut)
        varied += [
            replace(u, dialogue=f"{u.dialogue}/{piece}", text=bare(u.text) if is_bare else u.text)
            for u, piece in zip(dialogue, pieces, strict=True)
        ]
    return varied
