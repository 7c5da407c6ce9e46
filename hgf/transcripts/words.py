"""Turns from single timed words, for files that give nothing longer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from hgf.data.schema import Seconds
from hgf.data.turn import Turn

PAUSE: Seconds = 1.0
LONGEST: Seconds = 30
SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\b[A-Z])[.?!。？！]\W*$")
ABBREVIATION = re.compile(r"(?:[^\W\d]\.){2,}|etc\.|vs\.|approx\.")
PUNCTUATION = re.compile(r"[.,?!;:。、，？！]+")
UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")  # Chinese and Japanese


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


def punctuated(words: Sequence[Turn], whole: object) -> list[Turn]:
    """Bare words as the `whole` text spells them, if it is text that holds just these words."""
    tokens = whole.split() if isinstance(whole, str) else []
    are_the_same = [*map(_letters, tokens)] == [_letters(word.text) for word in words]
    if not are_the_same:
        return list(words)
    return [replace(word, text=token) for word, token in zip(words, tokens, strict=True)]


def _letters(word: str) -> str:
    return re.sub(r"\W", "", word).casefold()


def _opens_turn(word: Turn, said: Sequence[Turn]) -> bool:
    if PUNCTUATION.fullmatch(word.text):
        return False
    goes_on = ABBREVIATION.fullmatch(said[-1].text.strip()) and word.text.strip()[:1].islower()
    if word.speaker != said[0].speaker or (SENTENCE_END.search(said[-1].text) and not goes_on):
        return True
    if word.start is None or said[0].start is None or said[-1].end is None:
        return False
    return word.start - said[-1].end >= PAUSE or word.start - said[0].start >= LONGEST


def _joined(said: Sequence[Turn]) -> Turn:
    timed = [word for word in said if word.start is not None] or said
    end = max((word.end for word in timed if word.end is not None), default=None)
    parts = [said[0].text]
    for before, word in pairwise(said):
        is_unspaced = UNSPACED.fullmatch(before.text[-1:] + word.text[:1])
        parts += (
            [word.text] if is_unspaced or PUNCTUATION.fullmatch(word.text) else [" ", word.text]
        )
    return replace(timed[0], text="".join(parts), end=end)
