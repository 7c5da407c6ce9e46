"""What a media file holds, found by decoding the start of each stream."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from hgf.data.schema import Seconds
from hgf.media.container import UnreadableMedia, clock_origin, open_media, picture_stream
from hgf.media.decoding import decode_sound
from hgf.media.sound import seeks_badly
from hgf.media.tracks import sound_tracks

# These formats' lengths are guessed from the first bit rate, or cover only the first of two
# joined files.
GUESSED_LENGTH = ("mp3", "aac", "ac3", "eac3", "amr")
PADDING: Seconds = 0.25  # Packets may outlast a true header by this much, since encoders pad.
MOST_DAMAGED = 50  # Packets at the start; a capture may begin in the middle of one.


@dataclass(frozen=True)
class Track:
    number: int  # Its place among the file's sound tracks, counted from 0
    channels: int


@dataclass(frozen=True)
class Probe:
    """What was found in a file. A fault says why its sound or its picture cannot be read."""

    exists: bool = True
    duration: Seconds | None = None
    tracks: tuple[Track, ...] = ()  # The default one first; none if there is no readable sound
    has_video: bool = False
    audio_fault: str | None = None
    video_fault: str | None = None

    @property
    def channels(self) -> int:
        return sum(track.channels for track in self.tracks)


def probe(path: Path) -> Probe:
    """Look into the file at `path`. An absent or damaged one raises no error."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return Probe(exists=False)
    duration = None
    has_video = False
    audio_fault = None
    video_fault = None
    tracks: tuple[Track, ...] = ()
    # Opened twice, so that a broken picture does not cost the sound.
    try:
        with open_media(path) as container:
            duration = container.duration and container.duration / av.time_base
            tracks = _tracks(container)
            if _has_doubtful_length(container):
                counted = _last_packet_end(container)
                if counted and (not duration or abs(counted - duration) > PADDING):
                    duration = counted
    except UnreadableMedia as error:
        audio_fault = str(error)
    try:
        with open_media(path) as container:
            if stream := picture_stream(container):
                has_video = next(container.decode(stream), None) is not None
    except UnreadableMedia as error:
        video_fault = str(error)
    return Probe(True, duration, tracks, has_video, audio_fault, video_fault)


def _tracks(container: InputContainer) -> tuple[Track, ...]:
    streams = sound_tracks(container)
    channels = _decoded_channels(container, streams[0]) if streams else 0
    if not channels:
        return ()
    indices = [stream.index for stream in container.streams.audio]
    tracks = [Track(indices.index(streams[0].index), channels)]
    for stream in streams[1:]:
        tracks.append(Track(indices.index(stream.index), stream.channels))
    return tuple(tracks)


def _decoded_channels(container: InputContainer, stream: AudioStream) -> int:
    """How many channels the first frame that decodes has, or 0 if there is none."""
    errors: list[av.FFmpegError] = []

    def count(_: Seconds, error: av.FFmpegError) -> None:
        errors.append(error)
        if len(errors) > MOST_DAMAGED:
            raise error

    first = next(decode_sound(container, stream, count), None)
    if errors and not first:
        raise errors[0]
    return first.frame.layout.nb_channels if first else 0


def _has_doubtful_length(container: InputContainer) -> bool:
    by_header = any(seeks_badly(container, stream) for stream in sound_tracks(container))
    return by_header or not container.duration or container.format.name in GUESSED_LENGTH


def _last_packet_end(container: InputContainer) -> Seconds:
    end = 0.0
    origin = clock_origin(container)
    with suppress(av.InvalidDataError):
        for packet in container.demux():
            if packet.pts is not None:
                ticks = packet.pts + (packet.duration or 0)
                end = max(end, float(ticks * packet.time_base) - origin)
    return end
