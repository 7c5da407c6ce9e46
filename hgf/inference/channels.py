"""Speakers from a recording that has a channel for each."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hgf.data.schema import Clip
from hgf.media.sound import read_sounds
from hgf.transcripts.turn import Turn

CLEARLY_LOUDER = 1.5  # In power. Nearer than this, the channels are one mix.


def channel_name(channel: int) -> str:
    return f"channel {channel}"


def loudest_channels(media: Path, turns: Sequence[Turn], channels: int) -> list[int | None]:
    """For each turn; None where no channel stands out."""
    powers = np.zeros((len(turns), channels))
    for channel in range(channels):
        clips = [Clip(media.name, turn.start, turn.end, channel) for turn in turns]
        powers[:, channel] = [np.square(x).sum() for x in read_sounds(media.parent, clips)]
    second, first = np.sort(powers, axis=1)[:, -2:].T
    stands_out = first > CLEARLY_LOUDER * second
    return [int(row.argmax()) if ok else None for row, ok in zip(powers, stands_out, strict=True)]


def on_channel(turn: Turn, channel: int | None) -> Turn:
    """A name from the transcript stays."""
    if channel is None:
        return turn
    return replace(turn, channel=channel, speaker=turn.speaker or channel_name(channel))
