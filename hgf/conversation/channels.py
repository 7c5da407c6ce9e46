"""Speakers from a recording that has a channel, or a sound track, for each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np

from hgf.data.schema import Clip
from hgf.data.turn import Turn, channel_name
from hgf.errors import UserError
from hgf.media.container import UnreadableMedia
from hgf.media.grouping import by_file, read_each
from hgf.media.probe import Probe
from hgf.media.sound import read_sounds

CHANNELS, TRACKS = "channels", "tracks"
CLEARLY_LOUDER = 1.5  # In power. Nearer than this, the channels are one mix.
SAME_WORDS = 0.7
Microphones = Mapping[int, str]  # Each one's channel, and its speaker's name


def microphones(holds: Probe, kind: str) -> Microphones:
    """The default track's channels, or each track's first channel."""
    if kind == CHANNELS:
        found = {n: channel_name(n) for track in holds.tracks[:1] for n in range(track.channels)}
    else:
        firsts = accumulate((track.channels for track in holds.tracks), initial=0)
        found = {n: f"track {t.number}" for t, n in zip(holds.tracks, firsts, strict=False)}
    if len(found) < 2:
        raise UserError(f"Speakers from {kind} need a recording with two or more {kind}.")
    return found


def on_channel(turn: Turn, channel: int | None, names: Microphones | None = None) -> Turn:
    """A name from the transcript stays."""
    if channel is None:
        return turn
    name = names[channel] if names else channel_name(channel)
    return replace(turn, channel=channel, speaker=turn.speaker or name)


def on_loudest(media: Path, turns: Sequence[Turn], names: Microphones) -> list[Turn]:
    loudest = _loudest_channels(media, turns, list(names))
    return [on_channel(turn, found, names) for turn, found in zip(turns, loudest, strict=True)]


def without_echoes(media: Path, heard: Sequence[Turn], names: Microphones) -> list[Turn]:
    """Each microphone also picks up the others. A turn counts once, where it is loudest."""
    heard = sorted(heard, key=lambda turn: turn.start or 0)
    kept: list[Turn] = []
    for turn, loudest in zip(heard, _loudest_channels(media, heard, list(names)), strict=True):
        is_new = not any(_repeats(turn, earlier) for earlier in kept[-len(names) :])
        # What has no words, and is no louder here, is most likely another's faint voice.
        if loudest == turn.channel or (loudest is None and is_new and turn.text):
            kept.append(turn)
    return kept


def _repeats(turn: Turn, earlier: Turn) -> bool:
    overlaps = turn.channel != earlier.channel and (turn.start or 0) < (earlier.end or 0)
    return overlaps and SequenceMatcher(None, turn.text, earlier.text).ratio() > SAME_WORDS


def _loudest_channels(media: Path, turns: Sequence[Turn], channels: list[int]) -> list[int | None]:
    """For each turn; None where no channel stands out, or the sound is damaged."""
    powers = np.zeros((len(turns), len(channels)))
    for place, channel in enumerate(channels):
        clips = {n: Clip(media.name, t.start, t.end, channel) for n, t in enumerate(turns)}
        for group in by_file(clips):
            found = read_each(partial(_powers, media.parent), list(group.values()))
            powers[list(group), place] = [0 if isinstance(p, UnreadableMedia) else p for p in found]
    second, first = np.sort(powers, axis=1)[:, -2:].T
    stands_out = first > CLEARLY_LOUDER * second
    return [channels[n] if ok else None for n, ok in zip(powers.argmax(1), stands_out, strict=True)]


def _powers(folder: Path, clips: Sequence[Clip]) -> list[float]:
    return [float(np.square(samples).sum()) for samples in read_sounds(folder, clips)]
