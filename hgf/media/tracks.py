"""A file's sound tracks. Channels are numbered through all of them, from the default track."""

from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from hgf.media.container import UnreadableMedia


def sound_tracks(container: InputContainer) -> list[AudioStream]:
    """The sound tracks that can be decoded. The first is the one that a player would play."""
    tracks = [stream for stream in container.streams.audio if stream.codec_context is not None]
    return sorted(tracks, key=lambda stream: Disposition.default not in stream.disposition)


def locate(container: InputContainer, channel: int | None) -> tuple[AudioStream, int | None]:
    """The track that holds a channel, and the channel's place in it."""
    tracks = sound_tracks(container)
    if not tracks:
        raise UnreadableMedia("it has no sound")
    while channel is not None and len(tracks) > 1 and channel >= tracks[0].channels:
        channel -= tracks.pop(0).channels
    return tracks[0], channel
