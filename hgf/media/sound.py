"""A clip's sound, as 16 kHz mono."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from hgf.data.schema import Clip, Seconds
from hgf.media.container import UnreadableMedia, clock_origin, open_media, seek_before, span

RATE = 16_000
PEAK = 32767 / 32768  # Anything higher wraps round when it is cast to 16 bits.
RUN_UP: Seconds = 0.5  # Compressed sound needs a few frames after a seek before it is right.
SURROUND = ("FL", "FR", "FC", "LFE", "BL", "BR")
# Speech keeps its level whether it is in the centre or shared by left and right.
CHANNEL_WEIGHTS = {"FC": 1.0, "FL": 0.5, "FR": 0.5, "LFE": 0.0}
AMBIENCE_WEIGHT = 0.25
SHORTEST: Seconds = 0.1  # openSMILE gives NaN below about 65 ms, and mostly zeros up to here.
SILENCE = 2 / 32768  # Digital silence, with room for a codec's rounding
# Opening an mp4 reads its whole index, and the first seek in an mp3 reads all that comes before.
SLOW_TO_REOPEN = ("aac", "mp3float")


def read_sounds(folder: Path, clips: Sequence[Clip]) -> Iterator[np.ndarray]:
    """Samples in (-1, 1) for each clip of one file: its own channel, or else a downmix.

    A clip's samples do not depend on the others.
    """
    waiting = deque(clips)
    while waiting:
        with open_media(folder / waiting[0].path) as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise UnreadableMedia("it has no sound")
            yield _cut(container, waiting.popleft())
            while waiting and _needs_no_reopening(container, span(waiting[0])[0]):
                yield _cut(container, waiting.popleft())


def sound_fault(samples: np.ndarray) -> str | None:
    """The flag for sound that says nothing."""
    if len(samples) <= SHORTEST * RATE:
        return "audio_too_short"
    return "audio_silent" if np.ptp(samples) <= 2 * SILENCE else None


def downmix_weights(layout: av.AudioLayout) -> np.ndarray:
    names = tuple(channel.name for channel in layout.channels)
    if len(names) == len(SURROUND) and "FC" not in names:
        names = SURROUND  # A wav without a channel mask
    if "FC" not in names:
        return np.full(len(names), 1 / len(names), np.float32)
    return np.array([CHANNEL_WEIGHTS.get(name, AMBIENCE_WEIGHT) for name in names], np.float32)


def _cut(container: InputContainer, clip: Clip) -> np.ndarray:
    start, end = span(clip)
    frames = list(_frames_until(container, start, end))
    begins = (frames[0].time or 0) - clock_origin(container) if frames else start
    parts = [np.zeros(0, np.float32)]
    # Broadcasts change layout in mid-stream, and a resampler takes just one.
    for _, run in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
        parts += _to_mono(list(run), clip.channel)
    first, last = (max(0, round((time - begins) * RATE)) for time in (start, end))
    return np.nan_to_num(np.concatenate(parts)[first:last]).clip(-PEAK, PEAK)


def _needs_no_reopening(container: InputContainer, start: Seconds) -> bool:
    return start > 2 * RUN_UP and container.streams.audio[0].codec.name in SLOW_TO_REOPEN


def _decode_from(container: InputContainer, start: Seconds) -> Iterator[av.AudioFrame]:
    stream = container.streams.audio[0]
    seek_before(container, stream, start - RUN_UP)
    if not _needs_no_reopening(container, start):
        yield from container.decode(stream)
        return
    # A new decoder, fed from a fixed place: AAC's noise generator remembers what it has decoded.
    decoder = av.CodecContext.create(stream.codec.name, "r")
    assert isinstance(decoder, av.AudioCodecContext)
    decoder.extradata = stream.codec_context.extradata
    since = start - RUN_UP + clock_origin(container)
    for packet in container.demux(stream):
        if packet.pts is None or packet.pts * packet.time_base >= since:
            yield from decoder.decode(packet)


def _frames_until(
    container: InputContainer, start: Seconds, end: Seconds
) -> Iterator[av.AudioFrame]:
    reached = None
    for frame in _decode_from(container, start):
        if reached is None:
            reached = (frame.time or 0) - clock_origin(container)
        if reached > end + RUN_UP:
            return
        reached += frame.samples / frame.sample_rate
        if reached > start - RUN_UP:
            yield frame


def _to_mono(frames: list[av.AudioFrame], channel: int | None) -> list[np.ndarray]:
    weights = downmix_weights(frames[0].layout)
    if channel is not None:
        if channel >= len(weights):
            raise UnreadableMedia(f"it has no channel {channel}")
        weights = np.eye(len(weights), dtype=np.float32)[channel]
    resampler = av.AudioResampler("flt", rate=RATE)
    return [
        (resampled.to_ndarray().reshape(-1, len(weights)) * weights).sum(axis=1)
        for frame in [*frames, None]
        for resampled in resampler.resample(frame)
    ]
