"""Where a stream of sound can be cut, as soon as that is known."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.media.mixing import RATE
from hgf.speech.activity import quietest_moment, speech_spans
from hgf.transcripts.words import PUNCTUATION, SENTENCE_END

STEP: Seconds = 0.2
LOOKED_AT: Seconds = 1.6
ENDING_PAUSE: Seconds = 0.6
LEAD_IN: Seconds = 0.6
LONGEST: Seconds = 20.0  # Speech with no pause is given out after this long.
# This much of such speech may wait for what follows. Together they still fit one chunk.
LEAST_HELD: Seconds = 1.0
MOST_HELD: Seconds = 9.0
SLACK: Seconds = 0.12  # How far Whisper's time for the edge of a word may be out


@dataclass(frozen=True)
class Stretch:
    """Part of a stream that holds speech."""

    start: Seconds
    samples: np.ndarray  # Time by channel
    goes_on: bool = False  # No pause came, so it may end inside a word. The next one joins on.

    @property
    def end(self) -> Seconds:
        return self.start + len(self.samples) / RATE


def stretches(chunks: Iterable[np.ndarray]) -> Iterator[Stretch]:
    """Each stretch of speech, once a pause has followed it. Samples are time by channel.

    The cuts depend on the sound alone, never on the size or the pace of its chunks.
    """
    step = round(STEP * RATE)
    looked_at = round(LOOKED_AT * RATE)
    held = None
    dropped = 0  # Samples that came before `held`
    given = 0  # Samples of `held` that were given out, and are kept only for the detector
    seen = 0
    spoken = False
    for chunk in chunks:
        held = chunk if held is None else np.concatenate([held, chunk])
        while seen + step <= len(held):
            seen += step
            speaking = _ends_in_speech(held[max(0, seen - looked_at) : seen].mean(axis=1))
            spoken = spoken or speaking
            if not spoken:
                cut = max(0, seen - round(LEAD_IN * RATE))
            elif speaking and seen - given < LONGEST * RATE:
                continue
            else:
                yield Stretch((dropped + given) / RATE, held[given:seen], goes_on=speaking)
                given = looked_at if speaking else 0
                cut = seen - given
                spoken = speaking
            held = held[cut:]
            dropped += cut
            seen -= cut
    if spoken and held is not None:
        yield Stretch((dropped + given) / RATE, held[given:])


def cut_between_words(stretch: Stretch, words: Sequence[Turn]) -> tuple[int, Seconds]:
    """How many `words` of a stretch that goes on are final, and where their sound ends.

    The best place is the end of a sentence, then that of a clause, and then the longest gap.
    """
    places = []
    for count, (word, following) in enumerate(pairwise(words), start=1):
        end = word.end or 0
        start = following.start or 0
        if LEAST_HELD <= stretch.end - end <= MOST_HELD:
            ends_sentence = bool(SENTENCE_END.search(word.text))
            ends_clause = bool(PUNCTUATION.fullmatch(word.text[-1:]))
            places.append((ends_sentence, ends_clause, start - end, count, end, start))
    if not places:
        return len(words), stretch.end
    *_, count, end, start = max(places)
    sound = stretch.samples.mean(axis=1)
    cut = quietest_moment(
        sound, end - SLACK - stretch.start, max(end, start) + SLACK - stretch.start
    )
    return count, stretch.start + cut


def _ends_in_speech(samples: np.ndarray) -> bool:
    spans = speech_spans(samples)
    return bool(spans) and len(samples) / RATE - spans[-1][1] < ENDING_PAUSE
