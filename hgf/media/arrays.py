"""Media given as arrays. They are written to a lossless file, and then read like any other."""

import heapq
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from pathlib import Path
from typing import Any

import av
import numpy as np

from hgf.errors import UserError
from hgf.media.container import MAX_FRAME_PIXELS

MAX_CHANNELS = 32
RATES = (4000, 768_000)
FRAME_RATES = (0.01, 1000)
LOUDEST = 16.0  # A float past this is an integer sample that was never scaled.
SAMPLES_PER_PACKET = 4096
Timed = tuple[Any, float]


@dataclass(frozen=True, eq=False)
class Media:
    """A recording that is held in memory, as NumPy arrays or tensors.

        Media(sound=(samples, 16_000), frames=(frames, 25))

    Args:
        sound: `(samples, rate)`. Samples are floats from -1 to 1, or int16, int32 or uint8. Their
            shape is `(time,)`, `(channels, time)` or `(time, channels)`.
        frames: `(frames, frames a second)`. Frames are RGB uint8, as `(time, height, width, 3)`.
    """

    sound: Timed | None = None
    frames: Timed | None = None


def write_recording(media: Media | Timed, folder: Path) -> Path:
    """Write `media`, or a bare `(samples, rate)`, to a new file in `folder`, and give its path."""
    given = media if isinstance(media, Media) else Media(sound=media)
    if given.sound is None and given.frames is None:
        raise UserError("The media has neither sound nor frames.")
    sound = None if given.sound is None else _checked_sound(given.sound)
    picture = None if given.frames is None else _checked_frames(given.frames)
    path = _free_name(folder, ".mov" if picture else ".wav")
    with av.open(str(path), "w", options={} if picture else {"rf64": "auto"}) as file:
        parts = []
        if picture:
            parts.append(_picture_packets(file, *picture))
        if sound:
            parts.append(_sound_packets(file, *sound))
        for packet in heapq.merge(*parts, key=lambda packet: packet.pts * packet.time_base):
            file.mux(packet)
    return path


def _free_name(folder: Path, suffix: str) -> Path:
    descriptor, name = tempfile.mkstemp(suffix, "array-", folder)
    os.close(descriptor)
    return Path(name)


def _unpacked(pair: Any, form: str, rates: tuple[float, float]) -> tuple[np.ndarray, float]:
    """The array and rate of a `pair`, which must lie within `rates`. Errors call it `form`."""
    if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[1], Real)):
        raise UserError(f"Give media as a file's path, or as {form}, in that order.")
    values = pair[0]
    rate = float(pair[1])
    if not rates[0] <= rate <= rates[1]:
        raise UserError(f"In {form}, {rate:g} a second is outside {rates[0]:g} to {rates[1]:g}.")
    if hasattr(values, "detach"):  # A tensor; NumPy has no bfloat16.
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() else values
    try:
        return np.asarray(values), rate
    except ValueError:
        raise UserError(f"In {form}, the array's parts differ in size.") from None


def _checked_sound(pair: Any) -> tuple[np.ndarray, int]:
    """Samples with time on the first axis and channels on the second."""
    samples, rate = _unpacked(pair, "(samples, rate)", RATES)
    if samples.ndim not in (1, 2) or not samples.size:
        raise _bad_shape(samples)
    samples = samples.reshape(len(samples), -1)
    samples = samples.T if samples.shape[0] < samples.shape[1] else samples
    if samples.shape[1] > MAX_CHANNELS:
        raise _bad_shape(samples)
    if samples.dtype.kind == "f":
        if not -LOUDEST <= samples.min() <= samples.max() <= LOUDEST:
            raise UserError(
                f"Float samples run from -1 to 1, but these run from {samples.min():g} to "
                f"{samples.max():g}. Scale them, or give them as int16."
            )
    elif samples.dtype.name not in ("uint8", "int16", "int32"):
        raise UserError(f"Samples are floats, int16, int32 or uint8, not {samples.dtype.name}.")
    return samples, round(rate)


def _bad_shape(samples: np.ndarray) -> UserError:
    return UserError(
        f"Samples of shape {samples.shape} are not sound. Give (time,), (channels, time) or "
        f"(time, channels), with at most {MAX_CHANNELS} channels."
    )


def _checked_frames(pair: Any) -> tuple[np.ndarray, Fraction]:
    frames, fps = _unpacked(pair, "(frames, fps)", FRAME_RATES)
    if frames.ndim != 4 or frames.shape[3] != 3 or not frames.size or frames.dtype != np.uint8:
        raise UserError(
            "Frames are RGB uint8 of shape (time, height, width, 3), but these are "
            f"{frames.dtype.name} of shape {frames.shape}."
        )
    if frames.shape[1] * frames.shape[2] > MAX_FRAME_PIXELS:
        raise UserError("The frames are past the limit of 8192x4320 pixels. Shrink them.")
    return frames, Fraction(fps).limit_denominator(1001)


def _as_floats(samples: np.ndarray) -> np.ndarray:
    if samples.dtype.kind == "f":
        return samples.astype(np.float32)
    half = 2.0 ** (8 * samples.itemsize - 1)
    silence = 1 if samples.dtype.kind == "u" else 0  # Unsigned samples are centred on `half`.
    return (samples / half - silence).astype(np.float32)


def _sound_packets(file: Any, samples: np.ndarray, rate: int) -> Iterator[Any]:
    """Add a stream now, since all must exist before the first packet, and encode it lazily."""
    # Channels stay unnamed, as in a plain wav: FFmpeg would take a third one for the bass.
    count = samples.shape[1]
    layout = {1: "mono", 2: "stereo"}.get(count, f"{count} channels")
    stream = file.add_stream("pcm_f32le", rate, layout=layout)

    def packets() -> Iterator[Any]:
        for at in range(0, len(samples), SAMPLES_PER_PACKET):
            part = _as_floats(samples[at : at + SAMPLES_PER_PACKET]).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(part, "flt", layout)
            frame.sample_rate = rate
            frame.time_base = Fraction(1, rate)
            frame.pts = at
            yield from stream.encode(frame)

    return packets()


def _picture_packets(file: Any, frames: np.ndarray, fps: Fraction) -> Iterator[Any]:
    stream = file.add_stream("png", fps, {"compression_level": "1"})
    stream.height, stream.width = frames.shape[1:3]
    stream.pix_fmt = "rgb24"

    def packets() -> Iterator[Any]:
        for number, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.time_base = 1 / fps
            frame.pts = number
            yield from stream.encode(frame)
        yield from stream.encode(None)

    return packets()
