"""Sentence case for text in capitals, which in captions is a custom and not a shout."""

import re

CAPITALS_SHARE = 0.8  # Of the letters. Captions keep a few small ones, as in "McDONALD".
SENTENCE_START = re.compile(r"(?:^|[.!?]\s)\W*\w|\bi\b")


def recased(text: str) -> str:
    """`text` in sentence case if it is in capitals. A few stressed words are left as they are."""
    capitals = sum(map(str.isupper, text))
    small = sum(map(str.islower, text))
    if capitals <= CAPITALS_SHARE * (capitals + small):
        return text
    return SENTENCE_START.sub(lambda start: start[0].upper(), text.lower())
