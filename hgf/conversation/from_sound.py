"""What a recording's sound adds to a conversation: the words, the speakers, or both."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.progress import Progress as Bar

from hgf.compute.progress import note
from hgf.conversation.channels import (
    CHANNELS,
    TRACKS,
    Microphones,
    microphones,
    on_channel,
    on_loudest,
    without_echoes,
)
from hgf.conversation.from_transcript import Transcript
from hgf.conversation.options import Progress, ReadOptions
from hgf.conversation.recording import Recording
from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.media.probe import Probe, probe
from hgf.speech.recogniser import Recogniser
from hgf.speech.speakers import speaker_name, who_spoke
from hgf.speech.transcription import Heard, Listener, listen
from hgf.speech.turns import turns_of
from hgf.speech.voices import VoiceEncoder
from hgf.transcripts.rttm import Speech, assign_speakers, read_rttm

CUT_SHORT: Seconds = 2.0


def transcribe(recording: Recording, options: ReadOptions, listener: Listener) -> list[Turn]:
    """The words and speakers of a recording that has no transcript."""
    hearing = Hearing(recording, options, listener)
    if options.speakers in (CHANNELS, TRACKS):
        turns = hearing.transcribe_apart(microphones(recording.holds, str(options.speakers)))
    else:
        speech = _rttm(options, recording.path.stem)
        turns = hearing.transcribe(speech, options.speakers is None or options.wants_voices)
    return [replace(turn, language=hearing.language or "") for turn in turns]


def with_speakers(
    transcript: Transcript, recording: Recording | None, options: ReadOptions, listener: Listener
) -> list[Turn]:
    """A transcript's turns, with speakers from the sound. One that a person set stays."""
    found = _find_speakers(transcript, recording, options, listener)
    pairs = zip(transcript.turns, found, strict=True)
    return [old if "speaker" in old.edited else new for old, new in pairs]


def voice_encoder(options: ReadOptions, listener: Listener) -> VoiceEncoder | None:
    """Unless speakers were asked for, a machine that is offline still gets its emotions."""
    try:
        return listener.voices
    except UserError as error:
        if options.wants_voices:
            raise
        note(f"Speakers are not told apart. {error}")
        return None


def _find_speakers(
    transcript: Transcript, recording: Recording | None, options: ReadOptions, listener: Listener
) -> list[Turn]:
    turns = transcript.turns
    is_timed = all(turn.start is not None for turn in turns)
    if speech := _rttm(options, (recording.path if recording else Path(transcript.name)).stem):
        if not is_timed:
            raise UserError(f"{transcript.name} lacks times, so an RTTM file cannot be matched.")
        return assign_speakers(turns, speech)

    # A result's speakers are settled, even where it has none.
    lacks_names = len(turns) > 1 and not any(turn.speaker for turn in turns)
    by_default = options.speakers is None and lacks_names and not transcript.result_rows
    if options.speakers in (CHANNELS, TRACKS):
        recording = recording or _only_recording(turns)
        holds = recording.holds if recording else Probe(exists=False)
        names = microphones(holds, str(options.speakers))
        assert recording
        return on_loudest(recording.path, turns, names)
    if options.wants_voices or by_default:
        recording = recording or _only_recording(turns)
        if recording and recording.holds.channels and is_timed:
            return Hearing(recording, options, listener).tell_apart(turns)
        if options.wants_voices:
            raise UserError("Telling voices apart needs one recording with sound, and timed turns.")
    return turns


def _rttm(options: ReadOptions, name: str) -> list[Speech]:
    if isinstance(options.speakers, Path):
        return read_rttm(options.speakers, name, options.encoding)
    return []


def _only_recording(turns: Sequence[Turn]) -> Recording | None:
    """The file that all of a table's rows are cut from, if there is one."""
    paths = {turn.audio.path if turn.audio else "" for turn in turns}
    if len(paths) != 1 or "" in paths:
        return None
    path = Path(paths.pop())
    return Recording(path, str(path), probe(path))


class Hearing:
    """Of one recording. `language` is the one that was given, or else found."""

    def __init__(self, recording: Recording, options: ReadOptions, listener: Listener) -> None:
        self.recording, self.options, self.listener = recording, options, listener
        self.language = options.language

    def transcribe(self, speech: Sequence[Speech], by_voice: bool) -> list[Turn]:
        """Speakers come from `speech`, or from the voices."""
        recogniser, voices = (
            self._recogniser(),
            voice_encoder(self.options, self.listener) if by_voice else None,
        )
        [heard] = self._listen([None], recogniser, voices)
        if not voices:
            return self._require_some(turns_of(heard.words, speech))
        turns = turns_of(heard.words, who_spoke(heard.windows, self.options.count))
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
        if not (voices := voice_encoder(self.options, self.listener)):
            return turns
        [heard] = self._listen([None], None, voices)
        speech = who_spoke(heard.windows, self.options.count)
        return _estimated(assign_speakers(turns, speech)) if speech else turns

    def _recogniser(self) -> Recogniser:
        if not self.recording.holds.channels:
            raise UserError(
                f"There is no sound to transcribe in {self.recording.name}. "
                "Give a transcript (--transcript)."
            )
        return self.listener.recogniser(self.options.whisper)

    def _listen(
        self,
        channels: Sequence[int | None],
        recogniser: Recogniser | None,
        voices: VoiceEncoder | None,
    ) -> list[Heard]:
        each: list[Heard] = []
        length = self.recording.holds.duration or float("inf")
        with _reporting(self.options.progress, "Listening") as report:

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
