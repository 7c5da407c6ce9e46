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
from hgf.speech.activity import Span
from hgf.speech.recogniser import Recogniser
from hgf.speech.speakers import Diarisation, diarise, speaker_name
from hgf.speech.transcription import Heard, Listener, listen
from hgf.speech.turns import turns_of
from hgf.speech.voices import VoiceEncoder
from hgf.transcripts.rttm import Speech, assign_speakers, read_rttm

CUT_SHORT: Seconds = 2.0


def transcribe(recording: Recording, options: ReadOptions, listener: Listener) -> list[Turn]:
    """The words and speakers of a recording that has no transcript."""
    if not recording.holds.channels:
        raise UserError(
            f"There is no sound to transcribe in {recording.name}. "
            "Give a transcript (--transcript)."
        )
    if options.speakers in (CHANNELS, TRACKS):
        turns = _transcribe_apart(recording, options, listener)
    else:
        turns = _transcribe_together(recording, options, listener)
    if not turns:
        raise UserError(f"No speech was heard in {recording.name}.")
    if not any(turn.text for turn in turns):
        raise UserError(
            f"No words could be made out in {recording.name}. If someone speaks, give the "
            "language, a larger Whisper model or a transcript."
        )
    return turns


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
            return _tell_apart(turns, recording, options, listener)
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


def _transcribe_together(
    recording: Recording, options: ReadOptions, listener: Listener
) -> list[Turn]:
    """Speakers come from an RTTM file, or from the voices."""
    speech = _rttm(options, recording.path.stem)
    recogniser = listener.recogniser(options.whisper)
    recogniser.require_language(options.language)
    by_voice = options.speakers is None or options.wants_voices
    voices = voice_encoder(options, listener) if by_voice else None
    [heard] = _listen(recording, options, recogniser, voices)
    if not voices:
        return turns_of(heard.words, speech, heard.missed)
    found = diarise(heard.windows, options.count)
    return _estimated(turns_of(heard.words, found.speech, heard.missed), found, recording, options)


def _transcribe_apart(recording: Recording, options: ReadOptions, listener: Listener) -> list[Turn]:
    """Each channel or track is one speaker's."""
    names = microphones(recording.holds, str(options.speakers))
    each = _listen(recording, options, listener.recogniser(options.whisper), channels=list(names))
    turns = []
    for channel, heard in zip(names, each, strict=True):
        for turn in turns_of(heard.words, missed=heard.missed):
            turns.append(on_channel(turn, channel, names))
    return without_echoes(recording.path, turns, names)


def _tell_apart(
    turns: list[Turn], recording: Recording, options: ReadOptions, listener: Listener
) -> list[Turn]:
    """A transcript's turn stays whole, since its words have no times of their own."""
    voices = voice_encoder(options, listener)
    if not voices:
        return turns
    times = [(turn.start or 0, turn.end or 0) for turn in turns]
    [heard] = _listen(recording, options, voices=voices, turns=times)
    found = diarise(heard.windows, options.count)
    if not found.speech:
        return turns
    return _estimated(assign_speakers(turns, found.speech), found, recording, options)


def _listen(
    recording: Recording,
    options: ReadOptions,
    recogniser: Recogniser | None = None,
    voices: VoiceEncoder | None = None,
    channels: Sequence[int | None] = (None,),
    turns: Sequence[Span] = (),
) -> list[Heard]:
    """What `listen` finds on each channel. Progress is reported, and lost sound is noted."""
    each: list[Heard] = []
    length = recording.holds.duration or float("inf")
    with _reporting(options.progress, "Listening") as report:

        def reached(time: Seconds) -> None:
            report((len(each) + min(1.0, time / length)) / len(channels))

        path = recording.path
        for channel in channels:
            each.append(listen(path, channel, recogniser, voices, options.language, turns, reached))
        report(1.0)
    _note_losses(recording, each[0])
    return each


def _note_losses(recording: Recording, heard: Heard) -> None:
    name = recording.name
    length = recording.holds.duration or 0
    if heard.end < length - CUT_SHORT:
        note(f"The sound of {name} stops at {heard.end:.0f} of {length:.0f} s. Is it cut short?")
    elif heard.damaged:
        first = heard.damaged[0]
        note(f"The sound of {name} is damaged between {first:.1f} and {heard.damaged[-1]:.1f} s.")


def _estimated(
    turns: Sequence[Turn], found: Diarisation, recording: Recording, options: ReadOptions
) -> list[Turn]:
    """The turns, flagged, and with a note if the number of their speakers is in doubt.

    Speakers are numbered anew, since a voice may have been given no turn.
    """
    voices = dict.fromkeys(turn.speaker for turn in turns if turn.speaker)
    names = {voice: speaker_name(number) for number, voice in enumerate(voices)}
    counted = "1 voice was" if len(names) == 1 else f"{len(names)} voices were"
    if names and options.count and len(names) < options.count:
        note(
            f"Only {counted} found in {recording.name}, not {options.count}. "
            "The others say too little, or sound too alike, to be told apart."
        )
    elif names and not options.count and found.runner_up:
        other = len(names) + found.runner_up - found.count
        if other >= 1:
            note(
                f"{counted} found in {recording.name}, but it was a close call: there may be "
                f"{other}. If you know the number of speakers, give it (--speakers {other})."
            )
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
