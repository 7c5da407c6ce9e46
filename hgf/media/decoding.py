"""Decoded sound, each frame at the time when a player plays it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from hgf.data.schema import Seconds
from hgf.media.container import clock_origin

JITTER: Seconds = 0.1  # Timestamps are rounded. Within this of them, samples are counted instead.
RESET: Seconds = 1.0  # A longer step back is a join of two files, which a player plays in turn.
OnDamage = Callable[[Seconds, av.FFmpegError], None]


class Timed(NamedTuple):
    """A decoded frame, with its place on the player's clock."""

    frame: av.AudioFrame
    stamp: Seconds  # When the file says that it plays
    counted: Seconds  # The stamp of its run's first frame, plus the samples since then
    run: int  # The frames of a run have one format, and follow each other with no gap.

    @property
    def end(self) -> Seconds:
        return self.counted + self.frame.samples / self.frame.sample_rate


def decode_sound(
    container: InputContainer,
    stream: AudioStream,
    on_damage: OnDamage,
    afresh_from: Seconds | None = None,
) -> Iterator[Timed]:
    """Decode `stream` from wherever `container` now stands.

    Args:
        container: The open file.
        stream: One of its sound tracks.
        on_damage: Called with the time and the error of each damaged packet, which leaves a gap.
        afresh_from: Start a new decoder at this time, so that no earlier read leaves a trace.
            AAC's noise generator, for one, remembers what it has decoded.
    """
    origin = clock_origin(container)
    decoder = stream if afresh_from is None else _new_decoder(stream)

    def frames() -> Iterator[av.AudioFrame | None]:
        time = 0.0
        for packet in container.demux(stream):
            if packet.pts is not None:
                time = float(packet.pts * packet.time_base) - origin
                if afresh_from is not None and packet.pts * packet.time_base < afresh_from + origin:
                    continue
            try:
                yield from decoder.decode(packet)
            except av.FFmpegError as error:
                on_damage(time, error)
                yield None

    return _on_clock(frames(), origin)


def _new_decoder(stream: AudioStream) -> av.AudioCodecContext:
    decoder = av.CodecContext.create(stream.codec.name, "r")
    assert isinstance(decoder, av.AudioCodecContext)
    decoder.extradata = stream.codec_context.extradata
    if stream.codec.name.startswith(("pcm_", "opus")):  # Their packets do not say these.
        decoder.sample_rate = stream.sample_rate
        decoder.layout = stream.layout
    return decoder


def _on_clock(frames: Iterable[av.AudioFrame | None], origin: Seconds) -> Iterator[Timed]:
    """Give each frame its time since `origin`, and its run. None stands for a lost packet."""
    counted = None
    run = 0
    last_form = None
    for frame in frames:
        if frame is None:
            last_form = None
            continue
        stamp = (counted or 0.0) if frame.time is None else frame.time - origin
        if counted is not None and stamp < counted - RESET:
            origin = origin + stamp - counted
            stamp = counted
        # Broadcasts change layout in mid-stream, and a resampler takes just one.
        form = frame.format.name, frame.layout.name, frame.sample_rate
        if counted is None or form != last_form or abs(stamp - counted) > JITTER:
            counted = stamp
            run = run + 1
            last_form = form
        timed = Timed(frame, stamp, counted, run)
        yield timed
        counted = timed.end
