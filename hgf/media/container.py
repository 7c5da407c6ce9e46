"""Open a local media file, and find its streams."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from hgf.data.schema import Clip, Seconds

MAX_CLIP: Seconds = 60.0
MAX_FRAME_PIXELS = 8192 * 4320
PLAYLISTS = {"hls", "dash", "concat", "sdp", "imf"}


class UnreadableMedia(Exception):
    """The file is absent, damaged, or lacks what was asked of it."""


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Open the file at `path`. Any error of FFmpeg's in the block becomes `UnreadableMedia`."""
    # Files only: neither the path nor a playlist in it may lead FFmpeg to the network.
    options = {"protocol_whitelist": "file"}
    try:
        with av.open(
            f"file:{path.absolute()}", container_options=options, metadata_errors="ignore"
        ) as container:
            if container.format.name in PLAYLISTS:
                raise UnreadableMedia("it is a playlist, not a recording")
            yield container
    except av.FFmpegError as error:
        raise UnreadableMedia(error.strerror or str(error)) from error


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The first video stream that is not cover art."""
    for stream in container.streams.video:
        if stream.codec_context is not None and Disposition.attached_pic not in stream.disposition:
            require_frame_size(stream.width, stream.height)
            return stream
    return None


def require_frame_size(width: int, height: int) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise UnreadableMedia("its frames are past the limit of 8192x4320 pixels")


def span(clip: Clip) -> tuple[Seconds, Seconds]:
    """The part of the clip that is read: all of it, or its first `MAX_CLIP` seconds."""
    start = clip.start or 0.0
    return start, min(start + MAX_CLIP, float("inf") if clip.end is None else clip.end)


def clock_origin(container: InputContainer) -> Seconds:
    """The presentation time that a player shows as 0:00."""
    return (container.start_time or 0) / av.time_base


def run_ups(start: Seconds, first: Seconds) -> Iterator[Seconds]:
    """How far before `start` to seek: by `first`, and then by more at each try.

    In a file with no index, a seek may land after the time that was asked for.
    """
    run_up = first
    while run_up < start:
        yield run_up
        run_up = 4 * run_up + 2


def seek_before(container: InputContainer, stream: Stream, time: Seconds) -> bool:
    """Seek to the key frame at or before `time`. Gives False if the format cannot do that."""
    if not stream.time_base:
        return False
    try:
        container.seek(int((time + clock_origin(container)) / stream.time_base), stream=stream)
    except av.FFmpegError:
        return False
    return True
