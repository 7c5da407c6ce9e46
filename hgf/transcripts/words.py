"""Turns from single timed words, for files that give nothing longer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hgf.data.schema import Seconds
from hgf.data.turn import Turn

PAUSE: Seconds = 1.0
LONGEST: Seconds = 30
SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\b[A-Z])[.?!。？！]\W*$")


def turns_of_words(words: Iterable[Turn]) -> Iterator[Turn]:
    """A turn ends with its sentence, at a pause, or where the speaker changes."""
    said: list[Turn] = []
    for word in words:
        if said and _opens_turn(word, said):
            yield _joined(said)
            said = []
        said.append(word)
    if said:
        yield _joined(said)


def _opens_turn(word: Turn, said: Sequence[Turn]) -> bool:
    if word.speaker != said[0].speaker or SENTENCE_END.search(said[-1].text):
        return True
    if word.start is None or said[0].start is None or said[-1].end is None:
        return False
    return word.start - said[-1].end >= PAUSE or word.start - said[0].start >= LONGEST


def _joined(said: Sequence[Turn]) -> Turn:
    timed = [word for word in said if word.start is not None] or said
    end = max((word.end for word in timed if word.end is not None), default=None)
    return replace(timed[0], text=" ".join(word.text for word in said), end=end)
