"""Recognised words as turns, which end with a sentence, a pause or a change of speaker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.files.text import clean_text
from hgf.speech.activity import Span
from hgf.transcripts.rttm import Speech, assign_speakers
from hgf.transcripts.sounds import has_words
from hgf.transcripts.words import PAUSE, SENTENCE_END, turns_of_words

# Both a word's time and a change of voice are known only to about half a second.
SHORTEST_SHARE: Seconds = 1.0
SLACK: Seconds = 0.1
TRANSCRIBED, UNHEARD = "transcribed", "words_unheard"


def turns_of(
    words: Sequence[Turn], speech: Sequence[Speech] = (), missed: Sequence[Span] = ()
) -> list[Turn]:
    """The turns that a recogniser's `words` make, in order.

    With `speech`, they have speakers. Each span of `missed` speech becomes a turn with no text.
    """
    turns = []
    for sentence in sentences(words):
        for turn in turns_of_words(_with_speakers(sentence, speech) if speech else sentence):
            # Words bring their own spaces, or none, as in Chinese. Those added between them go.
            text = clean_text(re.sub(" (?! )", "", turn.text))
            if has_words(text):
                turns.append(replace(turn, text=text))
    wordless = [Turn("", round(a, 3), round(b, 3), flags=(TRANSCRIBED, UNHEARD)) for a, b in missed]
    turns += assign_speakers(wordless, speech) if speech else wordless
    return sorted(turns, key=_start)


def sentences(words: Sequence[Turn]) -> Iterator[list[Turn]]:
    """The words, parted at each sentence's end, long pause and change of language."""
    said: list[Turn] = []
    for word in words:
        if said and (
            SENTENCE_END.search(said[-1].text)
            or _start(word) - _end(said[-1]) >= PAUSE
            or word.language != said[-1].language
        ):
            yield said
            said = []
        said.append(word)
    if said:
        yield said


def _with_speakers(sentence: list[Turn], speech: Sequence[Speech]) -> Iterator[Turn]:
    """A sentence is cut only where each speaker has a fair share of it."""
    spans = [Turn("", _start(word) - SLACK, _end(word) + SLACK) for word in sentence]
    whole, *each = assign_speakers([Turn("", spans[0].start, spans[-1].end), *spans], speech)
    named = [replace(word, speaker=own.speaker) for word, own in zip(sentence, each, strict=True)]
    runs = [list(run) for _, run in groupby(named, lambda word: word.speaker)]
    holders = [
        run[0].speaker if _end(run[-1]) - _start(run[0]) >= SHORTEST_SHARE else "" for run in runs
    ]
    speaker = next(filter(None, holders), whole.speaker)
    for holder, run in zip(holders, runs, strict=True):
        speaker = holder or speaker
        yield from (replace(word, speaker=speaker) for word in run)


def _start(word: Turn) -> Seconds:
    return word.start or 0.0


def _end(word: Turn) -> Seconds:
    return word.end or 0.0
