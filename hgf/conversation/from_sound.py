"""What a recording's sound adds to a conversation: the words, the speakers, or both."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from rich.console import Console
from rich.progress import Progress as Bar

from hgf.compute.progress import note
from hgf.conversation.channels import Microphones, on_channel, without_echoes
from hgf.conversation.options import Progress, Request
from hgf.conversation.recording import Recording
from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.speech.recogniser import Recogniser
from hgf.speech.speakers import speaker_name, who_spoke
from hgf.speech.transcription import Heard, Listener, listen
from hgf.speech.turns import turns_of
from hgf.speech.voices import VoiceEncoder
from hgf.transcripts.rttm import Speech, assign_speakers

CUT_SHORT: Seconds = 2.0


class Hearing:
    """Of one recording. `language` is the one that was given, or else found."""

    def __init__(self, recording: Recording, request: Request, listener: Listener) -> None:
        self.recording, self.request, self.listener = recording, request, listener
        self.language = request.language

    def transcribe(self, speech: Sequence[Speech], by_voice: bool) -> list[Turn]:
        """Speakers come from `speech`, or from the voices."""
        recogniser, voices = self._recogniser(), self._voices() if by_voice else None
        [heard] = self._listen([None], recogniser, voices)
        if not voices:
            return self._require_some(turns_of(heard.words, speech))
        turns = turns_of(heard.words, who_spoke(heard.windows, self.request.count))
        return self._require_some(_estimated(turns))

    def transcribe_apart(self, names: Microphones) -> list[Turn]:
        each = self._listen(list(names), self._recogniser(), None)
        turns = [
            on_channel(turn, channel, names)
            for channel, heard in zip(names, each, strict=True)
            for turn in turns_of(heard.words)
        ]
        return self._require_some(without_echoes(self.recording.path, turns, names))

    def tell_apart(self, turns: list[Turn]) -> list[Turn]:
        """A transcript's turn stays whole, since its words have no times of their own."""
        if not (voices := self._voices()):
            return turns
        [heard] = self._listen([None], None, voices)
        speech = who_spoke(heard.windows, self.request.count)
        return _estimated(assign_speakers(turns, speech)) if speech else turns

    def _recogniser(self) -> Recogniser:
        if not self.recording.holds.channels:
            raise UserError(
                f"There is no sound to transcribe in {self.recording.name}. "
                "Give a transcript (--transcript)."
            )
        return self.listener.recogniser(self.request.whisper)

    def _voices(self) -> VoiceEncoder | None:
        """Unless speakers were asked for, a machine that is offline still gets its emotions."""
        try:
            return self.listener.voices
        except UserError as error:
            if self.request.wants_voices:
                raise
            note(f"Speakers are not told apart. {error}")
            return None

    def _listen(
        self,
        channels: Sequence[int | None],
        recogniser: Recogniser | None,
        voices: VoiceEncoder | None,
    ) -> list[Heard]:
        each: list[Heard] = []
        length = self.recording.holds.duration or float("inf")
        with _reporting(self.request.progress, "Listening") as report:

            def reached(time: Seconds) -> None:
                report((len(each) + min(1.0, time / length)) / len(channels))

            for channel in channels:
                path = self.recording.path
                each.append(listen(path, channel, recogniser, voices, self.language, reached))
                self.language = each[-1].language
            report(1.0)
        self._note_losses(each[0])
        return each

    def _note_losses(self, heard: Heard) -> None:
        name, length = self.recording.name, self.recording.holds.duration or 0
        if heard.end < length - CUT_SHORT:
            note(
                f"The sound of {name} stops at {heard.end:.0f} of {length:.0f} s. Is it cut short?"
            )
        elif heard.damaged:
            first, last = heard.damaged[0], heard.damaged[-1]
            note(f"The sound of {name} is damaged between {first:.1f} and {last:.1f} s.")

    def _require_some(self, turns: list[Turn]) -> list[Turn]:
        if not turns:
            raise UserError(f"No speech was heard in {self.recording.name}.")
        return turns


def _estimated(turns: Sequence[Turn]) -> list[Turn]:
    """Numbered anew, since a voice may have been given no turn."""
    voices = dict.fromkeys(turn.speaker for turn in turns if turn.speaker)
    names = {voice: speaker_name(number) for number, voice in enumerate(voices)}
    return [
        replace(turn, speaker=names[turn.speaker]).flagged("speaker_estimated")
        if turn.speaker
        else turn
        for turn in turns
    ]


@contextmanager
def _reporting(given: Progress | None, description: str) -> Iterator[Progress]:
    console = Console(stderr=True)
    with Bar(
        console=console, transient=True, disable=bool(given) or not console.is_terminal
    ) as bar:
        task = bar.add_task(description, total=1)
        yield given or (lambda share: bar.update(task, completed=share))
