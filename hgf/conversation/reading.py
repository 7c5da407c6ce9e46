"""The one way in: a recording, a transcript or both become a `Conversation`."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hgf.compute.progress import note
from hgf.conversation.arousal import read_deliveries, with_arousal
from hgf.conversation.channels import TRACKS
from hgf.conversation.conversation import Conversation, with_ids
from hgf.conversation.earlier_edits import earlier_turns, with_edits
from hgf.conversation.from_sound import transcribe, with_speakers
from hgf.conversation.from_transcript import Records, Transcript, read_transcript
from hgf.conversation.language import with_languages
from hgf.conversation.options import ReadOptions
from hgf.conversation.recording import TEXT_SUFFIXES, GivenMedia, Recording, opened
from hgf.corpora.limits import require_length
from hgf.data.schema import Clip
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.cells import parse_box
from hgf.speech.transcription import Listener

GivenTranscript = str | os.PathLike[str] | Records


@contextmanager
def open_conversation(
    media: GivenMedia | None,
    transcript: GivenTranscript | None,
    options: ReadOptions,
    listener: Listener,
) -> Iterator[Conversation]:
    """Read a conversation. Media that were given as arrays last only as long as the block.

    Args:
        media: A recording. With no `transcript`, it may be a transcript or a result instead.
        transcript: A file, a DataFrame or a list of dicts. Without one, the words are recognised.
        options: How to find the words and the speakers.
        listener: The speech networks, which a caller keeps so that each is loaded once.
    """
    source = _path_or_records(transcript)
    if source is None and _is_transcript(media):
        source = _path_or_records(media)
        media = None
    with opened(media) as recording:
        yield _read(recording, source, options, listener)


def _read(
    recording: Recording | None,
    source: Path | Records | None,
    options: ReadOptions,
    listener: Listener,
) -> Conversation:
    if recording and options.speakers != TRACKS:
        _note_unheard_tracks(recording)
    if source is not None:
        transcript = read_transcript(source, options)
        _require_within_limits(transcript.name, transcript.turns)
        if recording:
            _require_belonging_together(transcript, recording)
        if not options.follow_paths:
            transcript = replace(transcript, turns=_without_named_media(transcript, recording))
        turns = with_speakers(transcript, recording, options, listener)
        folder = transcript.folder
    elif recording:
        turns = transcribe(recording, options, listener)
        _require_within_limits(recording.name, turns)
        folder = Path()
    else:
        raise UserError("Give a recording, a transcript, or both.")

    if options.earlier:
        with suppress(UserError):  # Saving keeps a copy of a result that cannot be read.
            turns = with_edits(earlier_turns(options.earlier), turns)
    if recording:
        turns = [_cut_from(recording, turn) for turn in turns]
    turns = with_arousal(turns, read_deliveries(turns))
    if options.language:
        turns = [replace(turn, language=options.language) for turn in turns]
    return Conversation(
        with_ids(with_languages(turns)), _name(recording, source), recording, folder
    )


def _path_or_records(transcript: GivenTranscript | None) -> Path | Records | None:
    if isinstance(transcript, str | os.PathLike):
        return Path(transcript).expanduser() if transcript else None
    return transcript


def _is_transcript(given: object) -> bool:
    return isinstance(given, str | os.PathLike) and Path(given).suffix.lower() in TEXT_SUFFIXES


def _name(recording: Recording | None, source: Path | Records | None) -> str:
    if recording and not recording.is_temporary:
        return recording.path.stem
    return source.stem if isinstance(source, Path) else ""


def _note_unheard_tracks(recording: Recording) -> None:
    if left_out := [f"track {track.number}" for track in recording.holds.tracks[1:]]:
        note(
            f"Only the default sound track of {recording.name} is heard, not "
            f"{' or '.join(left_out)}. If each speaker has a track, add --speakers {TRACKS}."
        )


def _require_within_limits(name: str, turns: Sequence[Turn]) -> None:
    lengths = Counter((turn.recording, turn.dialogue) for turn in turns)
    for (_, dialogue), length in lengths.items():
        require_length(Path(name), dialogue, length)


def _require_belonging_together(transcript: Transcript, recording: Recording) -> None:
    turns = transcript.turns
    if len({turn.video.path for turn in turns if turn.video}) > 1:
        raise UserError(
            f"{transcript.name} names several media files. Give it without a recording."
        )
    untimed = [number for number, turn in enumerate(turns, start=1) if turn.start is None]
    if untimed and len(turns) > 1:
        raise UserError(
            f"{transcript.name} has no start and end for turn {untimed[0]}, so it cannot be "
            "matched to a recording. Add times, or give the transcript or the recording alone."
        )
    length = recording.holds.duration
    if length and 2 * sum((turn.start or 0) >= length for turn in turns) >= len(turns):
        raise UserError(
            f"Half or more of the turns in {transcript.name} start after {recording.name} ends, "
            f"at {length:.0f} s. Check that they belong together, with times in seconds."
        )


def _without_named_media(transcript: Transcript, recording: Recording | None) -> list[Turn]:
    """For a table from someone who may not open this machine's files."""
    for turn in transcript.turns:
        # A result's words can be labelled alone, and a given recording stands in for `media`.
        is_needed = turn.columns.get("audio_clip") or (turn.video and not recording)
        if is_needed and not transcript.result_rows:
            raise UserError(
                f"{transcript.name} names media files, which cannot be opened here. Send the "
                "recording with it, or remove its media and audio_clip columns."
            )
    return [replace(turn, audio=None, video=None) for turn in transcript.turns]


def _cut_from(recording: Recording, turn: Turn) -> Turn:
    """The turn with its clips. A table's own `audio_clip` and boxes around the speaker stay."""
    path = recording.path.absolute().as_posix()
    boxes = {}
    for column in ("region", "face"):
        if cell := turn.columns.get(column):
            try:
                boxes[column] = parse_box(cell)
            except ValueError as error:
                raise UserError(f"A turn's {column} is '{cell[:60]}'. {error}") from error
    if turn.channel is not None:  # A saved result must say which channel to hear.
        turn = replace(turn, columns={"channel": str(turn.channel), **turn.columns})
    audio = Clip(path, turn.start, turn.end, turn.channel)
    if turn.audio and turn.columns.get("audio_clip"):
        audio = turn.audio
    video = Clip(path, turn.start, turn.end, region=boxes.get("region"), face=boxes.get("face"))
    return replace(turn, audio=audio, video=video)
