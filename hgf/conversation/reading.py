"""A recording, a transcript or both, as utterances like those of a corpus."""

from dataclasses import dataclass
from pathlib import Path

from hgf.compute.progress import note
from hgf.conversation.channels import CHANNELS, TRACKS, microphones, on_loudest
from hgf.conversation.from_sound import Hearing
from hgf.conversation.from_table import Place, Table, read_table_turns
from hgf.conversation.options import Request
from hgf.conversation.recording import TABLE_SUFFIXES, Recording
from hgf.corpora.limits import require_within_limits
from hgf.data.schema import Clip, Utterance
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.media.probe import Probe, probe
from hgf.speech.transcription import Listener
from hgf.transcripts.readers import read_turns
from hgf.transcripts.rttm import assign_speakers, read_rttm


@dataclass(frozen=True)
class Conversation:
    """A turn as its transcript has it, beside the same turn as the extractors take it."""

    turns: list[Turn]
    places: list[Place]
    utterances: list[Utterance]  # Their clips' paths are absolute.
    language: str | None  # If it was given, or heard


def read_conversation(
    recording: Recording | None, transcript: Table | None, request: Request, listener: Listener
) -> Conversation:
    if recording is None and transcript is None:
        raise UserError("Give a recording, a transcript (--transcript), or both.")
    media, source = recording.path if recording else None, _path_of(transcript)
    holds, speakers = recording.holds if recording else Probe(exists=False), request.speakers
    names = microphones(holds, str(speakers)) if speakers in (CHANNELS, TRACKS) else None
    if recording and speakers != TRACKS:
        _note_unheard_tracks(recording)
    # Read first, so that a fault in it does not wait for Whisper.
    speech = []
    if isinstance(speakers, Path):
        speech = read_rttm(speakers, (media or source).stem, request.encoding)

    language = request.language
    places: list[Place] = []
    if transcript is None:
        assert recording
        hearing, by_voice = (
            Hearing(recording, request, listener),
            speakers is None or request.wants_voices,
        )
        turns = hearing.transcribe_apart(names) if names else hearing.transcribe(speech, by_voice)
        language = hearing.language
    else:
        if isinstance(transcript, Path) and transcript.suffix.lower() not in TABLE_SUFFIXES:
            turns = read_turns(transcript, request.encoding)
        else:
            turns, places = read_table_turns(transcript, media, request.encoding)
        _require_fitting_times(source, turns, recording, bool(speech))
        if speech:
            turns = assign_speakers(turns, speech)
        elif media and names:
            turns = on_loudest(media, turns, names)
        elif request.wants_voices or (speakers is None and _lacks_names(turns)):
            turns = _by_voice(turns, recording or _only_recording(places), request, listener)

    places = places or [Place()] * len(turns)
    utterances = [
        _utterance(n, *pair, media) for n, pair in enumerate(zip(turns, places, strict=True))
    ]
    require_within_limits(source if transcript is not None else media or source, utterances)
    return Conversation(turns, places, utterances, language)


def _path_of(transcript: Table | None) -> Path:
    return transcript if isinstance(transcript, Path) else Path("the transcript")


def _note_unheard_tracks(recording: Recording) -> None:
    if left_out := [f"track {track.number}" for track in recording.holds.tracks[1:]]:
        note(
            f"Only the default sound track of {recording.name} is heard, not "
            f"{' or '.join(left_out)}. If each speaker has a track, add --speakers {TRACKS}."
        )


def _require_fitting_times(
    source: Path, turns: list[Turn], recording: Recording | None, has_rttm: bool
) -> None:
    untimed = next((n for n, turn in enumerate(turns, start=1) if turn.start is None), None)
    if untimed and (has_rttm or (recording and len(turns) > 1)):
        raise UserError(
            f"{source} has no start and end for turn {untimed}, so it cannot be matched to a "
            "recording. Add times, or give the transcript or the recording alone."
        )
    length = recording.holds.duration if recording else None
    if recording and length and 2 * sum((t.start or 0) >= length for t in turns) >= len(turns):
        raise UserError(
            f"Half or more of the turns in {source} start after {recording.name} ends, at "
            f"{length:.0f} s. Check that they belong together, with times in seconds."
        )


def _lacks_names(turns: list[Turn]) -> bool:
    return len(turns) > 1 and not any(turn.speaker for turn in turns)


def _only_recording(places: list[Place]) -> Recording | None:
    """The file that all of a table's rows are cut from, if there is one."""
    paths = {place.clips[0].path if place.clips[0] else "" for place in places}
    if len(paths) != 1 or not (name := paths.pop()):
        return None
    return Recording(Path(name), name, probe(Path(name)))


def _by_voice(
    turns: list[Turn], recording: Recording | None, request: Request, listener: Listener
) -> list[Turn]:
    if recording and recording.holds.channels and all(turn.start is not None for turn in turns):
        return Hearing(recording, request, listener).tell_apart(turns)
    if request.wants_voices:
        raise UserError("Telling voices apart needs one recording with sound, and timed turns.")
    return turns


def _utterance(number: int, turn: Turn, place: Place, media: Path | None) -> Utterance:
    audio, video = place.clips
    if media:
        path = media.absolute().as_posix()
        audio = audio or Clip(path, turn.start, turn.end, turn.channel)
        video = Clip(path, turn.start, turn.end, None, place.region, place.face)
    flags = turn.flags if turn.speaker else (*turn.flags, "no_speaker")
    return Utterance(
        "test",
        place.dialogue,
        str(number),
        turn.speaker,
        turn.text,
        audio=audio,
        video=video,
        flags=flags,
    )
