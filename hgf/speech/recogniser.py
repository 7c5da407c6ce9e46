"""Words and their times, from Whisper."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import torch

from hgf.compute.onnx_runtime import import_onnx_runtime
from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.speech.activity import audible, speech_spans
from hgf.speech.conversion import converted_files
from hgf.transcripts.words import SENTENCE_END

if TYPE_CHECKING:
    from faster_whisper.transcribe import Word

NO_SPEECH, UNSURE = 0.6, -1.0  # Whisper's own thresholds for a window that holds no speech
SKIPPED_PAUSE: Seconds = 2.0
WORD_GAP: Seconds = 0.2  # A shorter silence may lie inside a word.
SHORT_WORD: Seconds = 0.2
FLAGS = ("transcribed",)


@dataclass(frozen=True)
class Recognised:
    words: list[Turn]  # Each keeps the space before it, if it has one.
    language: str | None  # None if nobody spoke and none was given


class Recogniser:
    """It runs on the CPU, since CTranslate2 may want another CUDA than PyTorch brings."""

    def __init__(self, name: str) -> None:
        from faster_whisper import WhisperModel

        import_onnx_runtime()
        self.name = name
        self.model = WhisperModel(
            name,
            "cpu",
            compute_type="int8",
            cpu_threads=torch.get_num_threads(),
            files=converted_files(name),
        )

    def recognise(
        self,
        samples: np.ndarray,
        language: str | None = None,
        offset: Seconds = 0.0,
        on_progress: Callable[[Seconds], None] | None = None,
    ) -> Recognised:
        """The samples start at `offset`. Only speech is heard, and it alone picks the language."""
        if language and language not in self.model.supported_languages:
            known = " ".join(self.model.supported_languages)
            raise UserError(f"{self.name} does not know the language '{language}'. It has: {known}")
        if not len(spans := np.array(speech_spans(samples, WORD_GAP))):
            return Recognised([], language)
        segments, found = self.model.transcribe(
            audible(samples),
            language,
            beam_size=1,
            word_timestamps=True,
            vad_filter=True,
            vad_parameters={"min_silence_duration_ms": 1000 * SKIPPED_PAUSE, "speech_pad_ms": 200},
            language_detection_segments=3,
            condition_on_previous_text=False,  # Or one repeated phrase spreads through the rest.
            # With these off, only a window that repeats itself is sampled, so that runs agree.
            log_prob_threshold=None,
            no_speech_threshold=None,
        )
        words = []
        for segment in segments:
            if segment.no_speech_prob < NO_SPEECH or segment.avg_logprob > UNSURE:
                words += [_within(spans, word) for word in segment.words or ()]
            if on_progress:
                on_progress(offset + segment.end)
        _rejoin_strays(words)
        turns = [
            Turn(w.word, round(offset + w.start, 3), round(offset + w.end, 3), flags=FLAGS)
            for w in words
        ]
        return Recognised(turns, found.language)


def _within(spans: np.ndarray, word: "Word") -> "Word":
    """Whisper stretches a word over the pause beside it. It keeps the part that is speech."""
    shared = spans.clip(word.start, word.end)
    start, end = shared[np.diff(shared).argmax()]
    if start == end:
        start, end = word.start, word.end
    return replace(word, start=float(start), end=float(end))


def _rejoin_strays(words: list["Word"]) -> None:
    """A sentence's first word may be timed before a skipped pause, on the sound before that."""
    for number, (word, following) in enumerate(pairwise(words)):
        opens = number == 0 or SENTENCE_END.search(words[number - 1].word)
        if (
            opens
            and not SENTENCE_END.search(word.word)
            and following.start - word.end > SKIPPED_PAUSE
        ):
            word.start, word.end = following.start - SHORT_WORD, following.start
