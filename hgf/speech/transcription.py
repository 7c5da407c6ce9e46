"""One pass over a recording's sound, for its words, its voices or both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.media.sound import stream_sound
from hgf.speech.activity import Span, blocks, cut_at_turns, speech_spans
from hgf.speech.recogniser import Recogniser
from hgf.speech.voices import VoiceEncoder, Windows


@dataclass(frozen=True)
class Heard:
    """The words and voices found in one recording."""

    words: list[Turn]
    missed: list[Span]  # Speech in which no words were made out
    windows: Windows
    damaged: list[Seconds]  # When each packet that could not be read would have played
    end: Seconds


class Listener:
    """The speech networks. Each is loaded when it is first needed, and then kept."""

    def __init__(self) -> None:
        self._recognisers: dict[str, Recogniser] = {}
        self._voices: VoiceEncoder | None = None
        self._failure = ""

    def recogniser(self, name: str) -> Recogniser:
        if name not in self._recognisers:
            self._recognisers[name] = Recogniser(name)
        return self._recognisers[name]

    @property
    def voices(self) -> VoiceEncoder:
        """The voice encoder. A download that has failed is not tried again for each recording."""
        if self._voices is None:
            try:
                self._voices = VoiceEncoder(download=not self._failure)
            except UserError as error:
                self._failure = self._failure or str(error)
                raise UserError(self._failure) from error
        return self._voices


def listen(
    path: Path,
    channel: int | None = None,
    recogniser: Recogniser | None = None,
    voices: VoiceEncoder | None = None,
    language: str | None = None,
    turns: Sequence[Span] = (),
    on_progress: Callable[[Seconds], None] = lambda _: None,
) -> Heard:
    """Hear a file, a block at a time.

    Args:
        path: The recording.
        channel: The channel to hear. None hears a downmix.
        recogniser: Without one, no words are found.
        voices: Without one, no windows are found.
        language: By default, each stretch of speech has its own.
        turns: The times of a transcript's turns. No window then holds parts of two.
        on_progress: It is told the time reached.
    """
    words: list[Turn] = []
    missed: list[Span] = []
    damaged: list[Seconds] = []
    windows = []
    end = 0.0
    for block in blocks(stream_sound(path, channel, damaged.append)):
        spans = speech_spans(block.samples)
        if recogniser:
            before = words[-1].language if words else None
            found = recogniser.recognise(
                block.samples, language, block.start, on_progress, spans, before
            )
            words += found.words
            missed += found.missed
        if voices:
            if turns:
                spans = cut_at_turns(spans, [(a - block.start, b - block.start) for a, b in turns])
            windows.append(voices.windows(block.samples, block.start, spans))
        end = block.end
        on_progress(end)
    return Heard(words, missed, Windows.joined(windows), damaged, end)
