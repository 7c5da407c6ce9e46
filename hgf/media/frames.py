"""Clips' pictures, as upright frames taken at even times."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from hgf.data.schema import Clip, Seconds
from hgf.media.container import (
    UnreadableMedia,
    clock_origin,
    open_media,
    picture_stream,
    require_frame_size,
    run_ups,
    seek_before,
    span,
)
from hgf.media.skipping import decode_around

# A gap between clips is decoded through unless it is longer than this. A seek across a short one
# might land behind the frame at hand.
LONGEST_GAP: Seconds = 30.0
Shown = tuple[av.VideoFrame, Seconds, Seconds]  # A frame, when it comes on, and when it goes off


@dataclass
class _Sampler:
    """Picks the frame on show in the middle of each `1 / fps` seconds of one clip."""

    index: int
    start: Seconds
    end: Seconds
    fps: float
    taken: int = 0  # How many of those times have passed
    last_seen: av.VideoFrame | None = None

    def moments(self) -> list[Seconds]:
        """The times whose frames it may take."""
        count = math.ceil((self.end - self.start) * self.fps)
        return [*(self.start + (n + 0.5) / self.fps for n in range(count)), self.end]

    def wants(self, frame: av.VideoFrame, goes_off: Seconds) -> bool:
        """Offer it the next frame, which shows until `goes_off`, and learn if it takes it."""
        self.last_seen = frame
        first = self.start + 0.5 / self.fps
        until = min(goes_off, self.end)
        if first + self.taken / self.fps >= until:
            return False
        self.taken = max(self.taken + 1, math.ceil((until - first) * self.fps))
        return True


def read_frames(
    folder: Path, clips: Sequence[Clip], fps: float
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the BGR frames of clips of one file, each with its clip's place in `clips`.

    The file is decoded once, however the clips overlap. No clip gets a frame twice, and one too
    short for the first sampling time gets its last frame.

    Args:
        folder: Where a relative path starts.
        clips: Stretches of the one file.
        fps: How many frames to take from each second.
    """
    samplers = [_Sampler(index, *span(clip), fps) for index, clip in enumerate(clips)]
    waiting = deque(sorted(samplers, key=lambda sampler: sampler.start))
    moments = sorted(chain.from_iterable(sampler.moments() for sampler in samplers))
    if not waiting:
        return
    path = folder / clips[0].path
    converter = VideoReformatter()  # It is shared, since it is slower to set up than to use.
    # Opened once: a file with no index builds one as it is read.
    with _open_picture(path) as (container, stream):
        while waiting:
            frames = _decode_from(path, container, stream, waiting[0].start, moments)
            shown = _on_show(frames, clock_origin(container), float(stream.guessed_rate or 25))
            for index, frame in _sample_until_gap(shown, waiting):
                yield index, _upright(frame, stream.sample_aspect_ratio, converter)


@contextmanager
def _open_picture(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    with open_media(path) as container:
        stream = picture_stream(container)
        if stream is None:
            raise UnreadableMedia("it has no picture")
        stream.thread_count = 1  # Files are decoded side by side instead.
        yield container, stream


def _sample_until_gap(
    shown: Iterator[Shown], waiting: deque[_Sampler]
) -> Iterator[tuple[int, av.VideoFrame]]:
    """Yield the frames that `waiting` clips want, and remove those clips as they begin.

    It stops at a long gap, which the caller seeks across, or at the end of the file.
    """
    begun: list[_Sampler] = []
    at_first = len(waiting)
    for frame, comes_on, goes_off in shown:
        while waiting and waiting[0].start < goes_off:
            begun.append(waiting.popleft())
        yield from _last_frames([sampler for sampler in begun if sampler.end <= comes_on])
        begun = [sampler for sampler in begun if sampler.end > comes_on]
        for sampler in begun:
            if sampler.wants(frame, goes_off):
                yield sampler.index, frame
        gap = waiting[0].start - goes_off if waiting else float("inf")
        if not begun and len(waiting) < at_first and gap > LONGEST_GAP:
            return
    yield from _last_frames(begun)
    waiting.clear()


def _last_frames(ended: list[_Sampler]) -> Iterator[tuple[int, av.VideoFrame]]:
    """A clip that has ended without taking a frame gets the last one that it saw."""
    for sampler in ended:
        if sampler.last_seen and not sampler.taken:
            yield sampler.index, sampler.last_seen
        sampler.last_seen = None


def _on_show(frames: Iterator[av.VideoFrame], origin: Seconds, fps: float) -> Iterator[Shown]:
    """When each frame is shown. Its number would not tell, where the frame rate varies."""
    previous = None
    since = 0.0
    period = 1 / fps
    for frame in frames:
        time = frame.time - origin if frame.pts is not None else since + period
        if previous is not None:
            yield previous, since, time
        previous = frame
        since = time
    if previous is not None:
        yield previous, since, since + period


def _decode_from(
    path: Path,
    container: InputContainer,
    stream: VideoStream,
    start: Seconds,
    moments: list[Seconds],
) -> Iterator[av.VideoFrame]:
    """Decode from a key frame at or before `start`, or else from the top of the file."""
    if not start:
        yield from decode_around(container, stream, moments)
        return
    for run_up in run_ups(start, 0.0):
        if seek_before(container, stream, start - run_up):
            frames = decode_around(container, stream, moments)
            first = next(frames, None)
            if first and (first.time or 0) - clock_origin(container) <= start:
                yield from chain([first], frames)
                return
    with _open_picture(path) as unread:  # Even a seek to 0:00 may pass the first key frame.
        yield from decode_around(*unread, moments)


def _upright(
    frame: av.VideoFrame, pixel_shape: Fraction | None, converter: VideoReformatter
) -> np.ndarray:
    """The frame as BGR, with square pixels, and turned as a player would turn it."""
    require_frame_size(frame.width, frame.height)  # A stream may grow after its first frame.
    width = round(frame.width * min(4, pixel_shape or 1))
    image = converter.reformat(frame, width, frame.height, "bgr24", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90)))
