"""A recording, a transcript or both, as utterances like those of a corpus."""

from dataclasses import dataclass
from pathlib import Path

from hgf.corpora.limits import require_within_limits
from hgf.data.schema import Clip, Utterance
from hgf.errors import UserError
from hgf.inference.channels import loudest_channels, on_channel
from hgf.inference.table_turns import Place, read_table_turns
from hgf.media.probe import Probe, probe
from hgf.transcripts.readers import read_turns
from hgf.transcripts.rttm import assign_speakers, read_rttm
from hgf.transcripts.turn import Turn

CHANNELS = "channels"
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
TEXT_SUFFIXES = (*TABLE_SUFFIXES, ".srt", ".vtt", ".json", ".txt")


@dataclass(frozen=True)
class Conversation:
    """A turn as its transcript has it, beside the same turn as the extractors take it."""

    turns: list[Turn]
    utterances: list[Utterance]  # Their clips' paths are absolute.


def read_conversation(
    media: Path | None, transcript: Path | None, speakers: str | None, whisper: str
) -> Conversation:
    if not (media or transcript):
        raise UserError("Give a recording, a transcript (--transcript), or both.")
    found = _open(media) if media else Probe(exists=False)
    if speakers == CHANNELS and found.channels < 2:
        raise UserError("Speakers from channels need a recording with two or more channels.")
    # Read first, so that a fault in it does not wait for Whisper.
    speech = None
    if speakers and speakers != CHANNELS:
        speech = read_rttm(Path(speakers).expanduser(), (media or transcript or Path()).stem)

    places: list[Place] = []
    if transcript is None:
        assert media
        turns = _transcribe(media, found, speakers == CHANNELS, whisper)
    elif transcript.suffix.lower() in TABLE_SUFFIXES:
        turns, places = read_table_turns(transcript, media)
    else:
        turns = read_turns(transcript)
    untimed = next((n for n, turn in enumerate(turns, start=1) if turn.start is None), None)
    if untimed and (speech or (media and len(turns) > 1)):
        raise UserError(
            f"{transcript} has no start and end for turn {untimed}, so it cannot be matched to a "
            "recording. Add times, or give the transcript or the recording alone."
        )
    if found.duration and 2 * sum((t.start or 0) >= found.duration for t in turns) >= len(turns):
        raise UserError(
            f"Half or more of the turns in {transcript} start after {media} ends, at "
            f"{found.duration:.0f} s. Check that they belong together, with times in seconds."
        )
    if speech:
        turns = assign_speakers(turns, speech)
    elif media and transcript and speakers == CHANNELS:
        turns = list(map(on_channel, turns, loudest_channels(media, turns, found.channels)))

    utterances = [
        _utterance(number, turn, places[number] if places else Place(), media)
        for number, turn in enumerate(turns)
    ]
    require_within_limits(transcript or media or Path(), utterances)
    return Conversation(turns, utterances)


def _open(media: Path) -> Probe:
    if media.suffix.lower() in TEXT_SUFFIXES:
        raise UserError(f"{media} is not a recording. Give it as the transcript (--transcript).")
    found = probe(media)
    if not found.exists:
        raise UserError(f"{media} is not a file. A recording is a local file, never a URL.")
    if not (found.channels or found.has_video):
        reason = found.audio_fault or found.video_fault or "it has neither sound nor picture"
        raise UserError(f"{media} cannot be read: {reason}.")
    return found


def _transcribe(media: Path, found: Probe, by_channel: bool, whisper: str) -> list[Turn]:
    if not found.channels:
        raise UserError(f"{media} has no sound to transcribe. Give a transcript (--transcript).")
    from hgf.inference.recogniser import Recogniser

    recogniser = Recogniser(whisper)
    if by_channel:
        heard = [t for c in range(found.channels) for t in recogniser.transcribe(media, c)]
        heard.sort(key=lambda turn: turn.start or 0)
        # Each microphone also picks up the others; a turn counts where it is loudest.
        loudest = loudest_channels(media, heard, found.channels)
        turns = [
            on_channel(turn, turn.channel)
            for turn, channel in zip(heard, loudest, strict=True)
            if channel in (turn.channel, None)
        ]
    else:
        turns = recogniser.transcribe(media, None)
    if not turns:
        raise UserError(f"No speech was heard in {media}.")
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
