"""A clip's sound, or a whole recording's, as 16 kHz mono on the player's clock."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from hgf.data.schema import Clip, Seconds
from hgf.media.container import open_media, run_ups, seek_before, span
from hgf.media.decoding import JITTER, OnDamage, Timed, decode_sound
from hgf.media.mixing import RATE, Piece, to_pieces
from hgf.media.tracks import locate

RUN_UP: Seconds = 0.5  # Compressed sound needs a few frames after a seek before it is right.
SHORTEST: Seconds = 0.1  # openSMILE gives NaN below about 65 ms, and mostly zeros up to here.
SILENCE = 2 / 32768  # Digital silence, with room for a codec's rounding
# Opening an mp4 reads its whole index, and the first seek in an mp3 reads all that comes before.
SLOW_TO_REOPEN = ("aac", "mp3float")
# So does the first seek in Matroska, whose index may be absent or cover only the picture.
IN_MATROSKA = ("opus", "vorbis", "flac", "ac3", "eac3", "pcm_")


def read_sounds(folder: Path, clips: Sequence[Clip]) -> Iterator[np.ndarray]:
    """Yield the samples, in (-1, 1), of each of `clips`: its own channel, or else a downmix.

    The clips are of one file, whose path starts at `folder`. A clip's samples do not depend on the
    other clips. Where the file has a gap, they are silence.
    """
    for channel, alike in groupby(clips, lambda clip: clip.channel):
        with ExitStack() as stack:
            reader = _Reader(folder / clips[0].path, channel, stack)
            yield from (reader.cut(*span(clip)) for clip in alike)


def stream_sound(
    path: Path, channel: int | None = None, on_damage: Callable[[Seconds], None] | None = None
) -> Iterator[Piece]:
    """Yield all of a file's sound that can be read, about a minute at a time.

    Args:
        path: The file.
        channel: The channel to read, counted from 0 through all tracks. None gives a downmix.
        on_damage: Called with the time of each part that cannot be read.
    """

    def report(time: Seconds, _: av.FFmpegError | None = None) -> None:
        if on_damage:
            on_damage(time)

    def frames(container: InputContainer, stream: AudioStream) -> Iterator[Timed]:
        reached = 0.0
        try:
            for timed in decode_sound(container, stream, report):
                reached = timed.end
                yield timed
        except av.InvalidDataError:  # In the container itself, so nothing follows.
            report(reached)

    with open_media(path) as container:
        stream, place = locate(container, channel)
        for start, samples in to_pieces(frames(container, stream), place):
            yield Piece(max(0.0, start), samples[max(0, round(-start * RATE)) :])


def sound_fault(samples: np.ndarray) -> str | None:
    """The flag for `samples` that are too short or silent, or None if they are usable."""
    if len(samples) <= SHORTEST * RATE:
        return "audio_too_short"
    return "audio_silent" if np.ptp(samples) <= 2 * SILENCE else None


def seeks_badly(container: InputContainer, stream: AudioStream) -> bool:
    """Whether this is a wav in which a seek goes astray.

    A seek trusts the byte rate in the header, which may be wrong or only an average.
    """
    if container.format.name not in ("wav", "w64"):
        return False
    if not stream.codec.name.startswith("pcm_"):
        return True
    bits = re.search(r"\d+", stream.codec.name)  # A-law and mu-law name none, and have 8.
    return stream.bit_rate != stream.sample_rate * stream.channels * int(bits[0] if bits else 8)


class _Reader:
    """Cuts clips from one channel of one file, which it opens no more often than it must."""

    def __init__(self, path: Path, channel: int | None, stack: ExitStack) -> None:
        self.path = path
        self.channel = channel
        self.stack = stack
        self.held: list[Piece] = []
        self.held_from: Seconds = float("inf")
        self.coming: Iterator[Piece] = iter(())
        self._open()

    def _open(self) -> None:
        self.stack.close()
        self.container = self.stack.enter_context(open_media(self.path))
        self.stream, self.place = locate(self.container, self.channel)
        self.is_unread = True

    def _rewind(self) -> None:
        """Get to the top of the file, by opening it again if it has been read from."""
        if not self.is_unread:
            self._open()
        self.is_unread = False

    def cut(self, start: Seconds, end: Seconds) -> np.ndarray:
        """The samples from `start` to `end`."""
        if seeks_badly(self.container, self.stream):
            return _between(self._read_on(start, end), start, end)
        frames = self._decode_from(start, partial(_refuse_damage, start, end))
        return _between(list(to_pieces(_around(frames, start, end), self.place)), start, end)

    def _read_on(self, start: Seconds, end: Seconds) -> list[Piece]:
        """Decode up to `end` without seeking. Clips that come in order of time share one pass."""
        if start < self.held_from:
            self._rewind()
            frames = decode_sound(self.container, self.stream, lambda *_: None)
            self.held = []
            self.coming = to_pieces(frames, self.place)
        self.held_from = start
        while not self.held or self.held[-1].end < end:
            piece = next(self.coming, None)
            if piece is None:
                break
            self.held = [held for held in self.held if held.end > start]
            self.held.append(piece)
        return self.held

    def _decode_from(self, start: Seconds, on_damage: OnDamage) -> Iterator[Timed]:
        """Frames from `start` or a little before: after a seek, or failing that from the top."""
        for run_up in run_ups(start, RUN_UP):
            afresh_from = self._afresh_from(start - run_up)
            if afresh_from is None:
                self._rewind()
            self.is_unread = False
            if seek_before(self.container, self.stream, afresh_from or start - run_up):
                frames = decode_sound(self.container, self.stream, on_damage, afresh_from)
                first = next(frames, None)
                if first and first.stamp <= start:
                    return chain([first], frames)
        self._rewind()
        return decode_sound(self.container, self.stream, on_damage)

    def _afresh_from(self, time: Seconds) -> Seconds | None:
        """Where to start a new decoder for `time`, or None if the file is opened again instead."""
        codec = self.stream.codec.name
        if time <= RUN_UP:
            return None
        if codec in SLOW_TO_REOPEN:
            return time
        if "matroska" in self.container.format.name and codec.startswith(IN_MATROSKA):
            return time - RUN_UP  # A new decoder's first frame is short, and stamped too early.
        return None


def _refuse_damage(start: Seconds, end: Seconds, time: Seconds, error: av.FFmpegError) -> None:
    """Raise the `error` of a damaged packet only if its `time` lies within the clip."""
    if start <= time < end:
        raise error


def _around(frames: Iterable[Timed], start: Seconds, end: Seconds) -> Iterator[Timed]:
    """A clip's frames, with a margin. One frame past it shows that a gap is not the file's end."""
    for timed in frames:
        if timed.end > start - RUN_UP:
            yield timed
        if timed.counted > end + RUN_UP:
            return


def _between(pieces: Sequence[Piece], start: Seconds, end: Seconds) -> np.ndarray:
    """Lay `pieces` on the clock, with silence in any gap, and cut out `start` to `end`."""
    if not pieces:
        return np.zeros(0, np.float32)
    zero = pieces[0].start if pieces[0].start <= start + JITTER else start
    first = max(0, round((start - zero) * RATE))
    last = max(0, round((end - zero) * RATE))
    last = min(last, max(round((piece.end - zero) * RATE) for piece in pieces))
    samples = np.zeros(max(0, last - first), np.float32)
    for piece in pieces:
        at = round((piece.start - zero) * RATE) - first
        part = piece.samples[max(0, -at) : max(0, len(samples) - at)]
        samples[max(0, at) : max(0, at) + len(part)] = part
    return samples
