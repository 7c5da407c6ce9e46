"""Decoded frames, as 16 kHz mono."""

import gc
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

import av
import numpy as np

from hgf.data.schema import Seconds
from hgf.media.container import MAX_CLIP, UnreadableMedia
from hgf.media.decoding import Timed

RATE = 16_000
PEAK = 32767 / 32768  # Anything higher wraps round when it is cast to 16 bits.
LONGEST_PIECE: Seconds = MAX_CLIP + 5  # A clip and its run-up are mixed as one.
SURROUND = ("FL", "FR", "FC", "LFE", "BL", "BR")
# Speech keeps its level whether it is in the centre or shared by left and right.
CHANNEL_WEIGHTS = {"FC": 1.0, "FL": 0.5, "FR": 0.5, "LFE": 0.0}
AMBIENCE_WEIGHT = 0.25
OPPOSED = -0.5  # Left and right that correlate less than this were wired in opposite phase.


class Piece(NamedTuple):
    """An unbroken stretch of sound."""

    start: Seconds
    samples: np.ndarray

    @property
    def end(self) -> Seconds:
        return self.start + len(self.samples) / RATE


def to_pieces(frames: Iterable[Timed], channel: int | None) -> Iterator[Piece]:
    """Turn `frames` into samples in (-1, 1): those of one `channel`, or with None a downmix."""
    for _, run in groupby(frames, lambda timed: timed.run):
        first = next(run)
        layout = first.frame.layout
        start = first.stamp
        for channels in _resampled(timed.frame for timed in chain([first], run)):
            mono = (channels * _weights(layout, channels, channel)).sum(axis=1)
            piece = Piece(start, np.nan_to_num(mono).clip(-PEAK, PEAK))
            yield piece
            start = piece.end


def downmix_weights(layout: av.AudioLayout) -> np.ndarray:
    """The weight of each of `layout`'s channels in a mono mix."""
    names = tuple(channel.name for channel in layout.channels)
    if len(names) == len(SURROUND) and "FC" not in names:
        names = SURROUND  # A wav without a channel mask
    if "FC" not in names:
        return np.full(len(names), 1 / len(names), np.float32)
    return np.array([CHANNEL_WEIGHTS.get(name, AMBIENCE_WEIGHT) for name in names], np.float32)


def _resampled(frames: Iterable[av.AudioFrame]) -> Iterator[np.ndarray]:
    """Resample one run of frames to 16 kHz, as arrays of time by channel."""
    # Free earlier resamplers. Each is a reference cycle that holds threads and memory.
    gc.collect(0)
    resampler = av.AudioResampler("flt", rate=RATE)
    parts = []
    length = 0
    for frame in chain(frames, [None]):
        for done in resampler.resample(frame):
            parts.append(done.to_ndarray().reshape(done.samples, -1))
            length += done.samples
        if parts and (frame is None or length >= LONGEST_PIECE * RATE):
            yield np.concatenate(parts)
            parts = []
            length = 0


def _weights(layout: av.AudioLayout, channels: np.ndarray, channel: int | None) -> np.ndarray:
    """Weights that pick one `channel`, or that mix all without left and right cancelling."""
    count = channels.shape[1]
    if channel is not None:
        if channel >= count:
            raise UnreadableMedia("it lacks that channel")
        return np.eye(count, dtype=np.float32)[channel]
    weights = downmix_weights(layout)
    if count > 1:
        left = channels[:, 0]
        right = channels[:, 1]
        if 2 * (left * right).sum() < OPPOSED * np.square(channels[:, :2]).sum():
            weights[1] *= -1
    return weights
