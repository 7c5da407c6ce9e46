"""Small real media files."""

import wave
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

CASES = Path(__file__).with_name("media") / "cases"


def tone(seconds=1.0, rate=16_000, pitch=220, level=0.3):
    return (level * np.sin(2 * np.pi * pitch * np.arange(int(seconds * rate)) / rate)).astype("f4")


def write_wav(path, channels, rate=16_000):
    """A plain 16-bit wav, with no channel mask."""
    channels = np.atleast_2d(channels)
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        file.writeframes((channels.T * 32767).round().astype("<i2").tobytes())
    return path


def write_media(
    path,
    images=(),
    times=None,
    sound=None,
    layout="mono",
    codec="aac",
    rotation=0,
    cover=False,
    video_codec="libx264",
):
    """`images` are BGR or grey, and come on at `times` in seconds, or ten a second."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as file:
        if len(images):
            options = {"g": "10", "crf": "12"} if video_codec == "libx264" else {"b": "4M"}
            video = file.add_stream("mjpeg" if cover else video_codec, 10, options)
            video.height, video.width = images[0].shape[:2]
            video.codec_context.time_base = Fraction(1, 1000)
            if cover:
                video.pix_fmt, video.disposition = "yuvj420p", av.stream.Disposition.attached_pic
            if rotation:
                video.set_display_rotation(rotation)
        if sound is not None:
            audio = file.add_stream(codec, 16_000, layout=layout)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, "gray" if image.ndim == 2 else "bgr24")
            frame.pts = round(1000 * (times[index] if times else index / 10))
            frame.time_base = Fraction(1, 1000)
            file.mux(video.encode(frame))
        if len(images):
            file.mux(video.encode(None))
        if sound is not None:
            frame = av.AudioFrame.from_ndarray(np.atleast_2d(sound), "fltp", layout)
            frame.sample_rate, frame.time_base, frame.pts = 16_000, Fraction(1, 16_000), 0
            file.mux(audio.encode(frame) + audio.encode(None))
    return path


def greys(*levels):
    return [np.full((48, 64), level, np.uint8) for level in levels]
