"""Recognised words as turns, which end with a sentence, a pause or a change of speaker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.files.text import clean_text
from hgf.transcripts.rttm import Speech, assign_speakers
from hgf.transcripts.sounds import has_words
from hgf.transcripts.words import PAUSE, SENTENCE_END, turns_of_words

# Both a word's time and a change of voice are known only to about half a second.
SHORTEST_SHARE: Seconds = 1.0
SLACK: Seconds = 0.1


def turns_of(words: Sequence[Turn], speech: Sequence[Speech] = ()) -> list[Turn]:
    """`words` are a recogniser's. With `speech`, turns have speakers."""
    if speech:
        words = [word for said in _sentences(words) for word in _with_speakers(said, speech)]
    # Words bring their own spaces, or none, as in Chinese. Those added between them go again.
    return [
        replace(turn, text=text)
        for turn in turns_of_words(words)
        if has_words(text := clean_text(re.sub(" (?! )", "", turn.text)))
    ]


def _sentences(words: Sequence[Turn]) -> Iterator[list[Turn]]:
    said: list[Turn] = []
    for word in words:
        if said and (SENTENCE_END.search(said[-1].text) or _start(word) - _end(said[-1]) >= PAUSE):
            yield said
            said = []
        said.append(word)
    if said:
        yield said


def _with_speakers(sentence: list[Turn], speech: Sequence[Speech]) -> Iterator[Turn]:
    """A sentence is cut only where each speaker has a fair share of it."""
    spans = [Turn("", _start(word) - SLACK, _end(word) + SLACK) for word in sentence]
    whole, *each = assign_speakers([Turn("", spans[0].start, spans[-1].end), *spans], speech)
    pairs = zip(sentence, each, strict=True)
    runs = [(name, [w for w, _ in run]) for name, run in groupby(pairs, lambda p: p[1].speaker)]
    held = [name if _end(run[-1]) - _start(run[0]) >= SHORTEST_SHARE else "" for name, run in runs]
    speaker = next(filter(None, held), whole.speaker)
    for name, (_, run) in zip(held, runs, strict=True):
        speaker = name or speaker
        yield from (replace(word, speaker=speaker) for word in run)


def _start(word: Turn) -> Seconds:
    return word.start or 0.0


def _end(word: Turn) -> Seconds:
    return word.end or 0.0
