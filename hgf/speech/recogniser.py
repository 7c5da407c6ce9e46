"""Words, with their times and languages, for every stretch of speech."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import numpy as np

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.speech.activity import Span, joined_spans, levelled, speech_spans
from hgf.speech.chunks import Chunk, chunks_of
from hgf.speech.languages import likeliest_languages
from hgf.speech.turns import TRANSCRIBED, sentences
from hgf.speech.whisper import Decoded, Whisper
from hgf.transcripts.words import SENTENCE_END

NO_SPEECH, UNSURE = 0.6, -1.0  # Whisper's own thresholds for a chunk that holds no speech
WORD_GAP: Seconds = 0.2  # A shorter silence may lie inside a word.
QUICKEST_WORD: Seconds = 0.07  # Nobody says a sentence at a faster pace than this.
LONGEST_WORD: Seconds = 1.5
SHORT_WORD: Seconds = 0.2
LONG_PAUSE: Seconds = 2.0
ONE_LANGUAGE: Seconds = 10.0  # A shorter chunk is too short to show a change of language.
SHORTEST_HALVED: Seconds = 6.0
BATCH = 8  # Chunks that are decoded together
# Speech with no words is reported if it is this long, or if it stands this far from any word.
# What is less is a hesitation or a breath within a turn.
MISSED: Seconds = 1.0
SHORTEST_SPEECH: Seconds = 0.3


@dataclass(frozen=True)
class Recognised:
    """What was said in a sound."""

    words: list[Turn]  # Each keeps the space before it, if it has one.
    language: str | None  # That of most words. None if nobody spoke and none was given.
    missed: list[Span] = field(default_factory=list)  # Speech in which no words were made out


class Recogniser:
    """Transcribes with the Whisper model `name`, from the hub or a folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.whisper = Whisper(name)

    def recognise(
        self,
        samples: np.ndarray,
        language: str | None = None,
        offset: Seconds = 0.0,
        on_progress: Callable[[Seconds], None] = lambda _: None,
        spans: Sequence[Span] | None = None,
        before: str | None = None,
    ) -> Recognised:
        """The words in `samples`, which start at `offset`.

        With no `language`, each stretch has its own, and `before` is the one that was spoken just
        before these samples. `spans` are their `speech_spans`, if those are known already.
        `on_progress` is told the time reached.
        """
        self.require_language(language)
        spans = joined_spans(speech_spans(samples) if spans is None else spans, WORD_GAP)
        if not spans:
            return Recognised([], language)
        sound = levelled(samples)
        chunks = chunks_of(sound, spans)
        words: list[Turn] = []
        for at in range(0, len(chunks), BATCH):
            heard = _Pass(self.whisper, sound, lambda time: on_progress(offset + time))
            words += heard.transcribe(chunks[at : at + BATCH], language, before)
            before = words[-1].language if words else before
        counts = Counter(word.language for word in words)
        return Recognised(
            [_moved(word, offset) for word in words],
            max(counts, key=counts.__getitem__, default=language),
            [(offset + start, offset + end) for start, end in _missed(spans, words)],
        )

    def require_language(self, language: str | None) -> None:
        """Refuse a language that this model has no token for."""
        if language and language not in self.whisper.languages:
            known = " ".join(self.whisper.languages)
            raise UserError(f"{self.name} does not know the language '{language}'. It has: {known}")


class _Pass:
    """Whisper's work on one levelled sound. Sound is encoded again only where a first try fails."""

    def __init__(
        self, whisper: Whisper, sound: np.ndarray, on_progress: Callable[[Seconds], None]
    ) -> None:
        self.whisper = whisper
        self.sound = sound
        self.on_progress = on_progress
        self.encodings: dict[tuple[Span, ...], np.ndarray] = {}

    def transcribe(
        self, chunks: Sequence[Chunk], language: str | None, before: str | None
    ) -> list[Turn]:
        """The chunks' words in order."""
        for chunk in chunks:
            self._encoded(chunk)
            self.on_progress(chunk.spans[0][0])
        by_language: dict[str, list[Chunk]] = {}
        for code, chunk in self._with_languages(chunks, language, before):
            by_language.setdefault(code, []).append(chunk)
        words = []
        for code, alike in by_language.items():
            found = self._words(alike, code)
            # Whisper sometimes skips a passage, and hears it when it stands alone.
            missed = _missed([span for chunk in alike for span in chunk.spans], found)
            if any(end - start >= MISSED for start, end in missed):
                found += self._words(chunks_of(self.sound, missed), code)
            words += found
        return sorted(words, key=lambda word: word.start or 0)

    def _with_languages(
        self, chunks: Sequence[Chunk], language: str | None, before: str | None
    ) -> list[tuple[str, Chunk]]:
        """Each chunk and its language. One that holds several is parted."""
        codes = self.whisper.languages
        if language or len(codes) == 1:
            return [(language or codes[0], chunk) for chunk in chunks]
        columns = iter(self._languages_of_spans(chunks, before))
        found = []
        for chunk in chunks:
            at = 0
            for column, run in groupby([next(columns) for _ in chunk.spans]):
                part = slice(at, at + len(list(run)))
                found.append((codes[column], Chunk(chunk.spans[part], chunk.parts[part])))
                at = part.stop
        return found

    def _languages_of_spans(self, chunks: Sequence[Chunk], before: str | None) -> list[int]:
        """The place of each span's language among Whisper's."""
        scores = []
        alone = []
        for chunk in chunks:
            encoded = self._encoded(chunk)
            if chunk.length < ONE_LANGUAGE or len(chunk.spans) == 1:
                scores += [self.whisper.language_scores(encoded)] * len(chunk.spans)
            else:
                for start, end in pairwise(chunk.edges):
                    scores.append(self.whisper.language_scores(encoded, start, end))
            for span, part in zip(chunk.spans, chunk.parts, strict=True):
                alone.append(Chunk([span], [part]))
        lengths = np.array([chunk.length for chunk in alone])
        codes = self.whisper.languages
        known = codes.index(before) if before in codes else None
        columns = likeliest_languages(np.array(scores), lengths, known)

        # A span is coloured by the rest of its chunk, so those beside a change are heard alone.
        changes = np.flatnonzero(np.diff(columns))
        for n in {*changes, *(changes + 1)}:
            scores[n] = self.whisper.language_scores(self._encoded(alone[n]))
        return likeliest_languages(np.array(scores), lengths, known)

    def _words(self, chunks: Sequence[Chunk], language: str) -> list[Turn]:
        """A chunk on which Whisper loops or runs out of tokens is heard again in halves."""
        encoded = [self._encoded(chunk) for chunk in chunks]
        results = self.whisper.decode(encoded, [chunk.length for chunk in chunks], language)
        words = []
        for chunk, result in zip(chunks, results, strict=True):
            is_doubtful = result.is_cut_off or result.is_repetitive
            is_silent = result.no_speech > NO_SPEECH and result.log_probability < UNSURE
            if is_doubtful and chunk.length > SHORTEST_HALVED:
                words += self._words(
                    chunks_of(self.sound, chunk.spans, 0.6 * chunk.length), language
                )
            elif not result.is_cut_off and not is_silent:
                words += _placed(result, chunk, language)
        return words

    def _encoded(self, chunk: Chunk) -> np.ndarray:
        key = tuple(chunk.parts)
        if key not in self.encodings:
            self.encodings[key] = self.whisper.encode(chunk.sound(self.sound))
        return self.encodings[key]


def _placed(result: Decoded, chunk: Chunk, language: str) -> list[Turn]:
    """The words at their times in the sound, less any sentence that nobody could have said."""
    words: list[Turn] = []
    for text, begins, ends in result.words:
        start, end = chunk.place(begins, ends)
        start = max(start, end - LONGEST_WORD, (words[-1].start or 0) if words else 0)
        words.append(Turn(text, start, max(start, end), flags=(TRANSCRIBED,), language=language))
    _rejoin_strays(words)
    kept = []
    for sentence in sentences(words):
        first = sentence[0]
        if (sentence[-1].end or 0) - (first.start or 0) >= QUICKEST_WORD * len(sentence):
            kept += sentence
        elif len(sentence) == 1 and first.text not in [word.text for word in kept[-1:]]:
            # A lone "Yeah." over someone else's words is real, though Whisper gives it no time.
            kept.append(replace(first, end=(first.start or 0) + SHORT_WORD))
    return kept


def _rejoin_strays(words: list[Turn]) -> None:
    """A sentence's first word may be timed before a long pause, on the sound before that."""
    for n, (word, following) in enumerate(pairwise(words)):
        opens = n == 0 or SENTENCE_END.search(words[n - 1].text)
        start = following.start or 0
        if opens and word.text[-1:].isalnum() and start - (word.end or 0) > LONG_PAUSE:
            words[n] = replace(word, start=start - SHORT_WORD, end=start)


def _missed(spans: Sequence[Span], words: Sequence[Turn]) -> list[Span]:
    """The parts of the spans that have no words, and are more than a hesitation."""
    gaps = []
    said_until = -np.inf
    for word in sorted(words, key=lambda word: word.start or 0):
        gaps.append((said_until, word.start or 0))
        said_until = max(said_until, word.end or 0)
    gaps.append((said_until, np.inf))
    missed = []
    for after, until in gaps:
        if until - after < MISSED:
            continue
        inside = [(max(a, after), min(b, until)) for a, b in spans if a < until and b > after]
        for start, end in joined_spans(inside, 2 * WORD_GAP):
            stands_alone = start - after >= MISSED and until - end >= MISSED
            if end - start >= (SHORTEST_SPEECH if stands_alone else MISSED):
                missed.append((start, end))
    return missed


def _moved(word: Turn, offset: Seconds) -> Turn:
    start = round(offset + (word.start or 0), 3)
    return replace(word, start=start, end=round(offset + (word.end or 0), 3))
