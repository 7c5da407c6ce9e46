"""One pass over a recording's sound, for its words, its voices or both."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.media.sound import stream_sound
from hgf.speech.activity import blocks
from hgf.speech.recogniser import Recogniser
from hgf.speech.voices import VoiceEncoder, Windows


@dataclass(frozen=True)
class Heard:
    words: list[Turn]
    language: str | None
    windows: Windows
    damaged: list[Seconds]  # When each packet that could not be read would have played
    end: Seconds


class Listener:
    """Each network is loaded when first needed, and once."""

    def __init__(self) -> None:
        self._recognisers: dict[str, Recogniser] = {}

    def recogniser(self, name: str) -> Recogniser:
        if name not in self._recognisers:
            self._recognisers[name] = Recogniser(name)
        return self._recognisers[name]

    @cached_property
    def voices(self) -> VoiceEncoder:
        return VoiceEncoder()


def listen(
    path: Path,
    channel: int | None = None,
    recogniser: Recogniser | None = None,
    voices: VoiceEncoder | None = None,
    language: str | None = None,
    on_progress: Callable[[Seconds], None] = lambda _: None,
) -> Heard:
    """With no `language`, the first speech sets it. `on_progress` is told the time reached."""
    words, windows, end = [], [], 0.0
    damaged: list[Seconds] = []
    for block in blocks(stream_sound(path, channel, damaged.append)):
        if recogniser:
            found = recogniser.recognise(block.samples, language, block.start, on_progress)
            words += found.words
            language = found.language if found.words else language
        if voices:
            windows.append(voices.windows(block.samples, block.start))
        on_progress(end := block.end)
    return Heard(words, language, Windows.joined(windows), damaged, end)
