"""Each turn's arousal, from its own sound."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hgf.data.schema import Clip
from hgf.data.turn import Turn
from hgf.media.container import UnreadableMedia
from hgf.media.grouping import by_file, read_each
from hgf.media.probe import probe
from hgf.media.sound import read_sounds
from hgf.speech.arousal import Delivery, arousals, delivery_of

Deliveries = Mapping[int, Delivery | None]  # By a turn's place. Turns with no sound are left out.


def with_arousal(turns: Sequence[Turn], deliveries: Deliveries) -> list[Turn]:
    """The turns, with `arousal` against the same speaker's others in the same dialogue.

    A turn whose sound is not at hand keeps what an earlier result gave it.
    """
    speakers = [(turns[n].recording, turns[n].dialogue, turns[n].speaker) for n in deliveries]
    measured = list(turns)
    for n, arousal in zip(deliveries, arousals(speakers, list(deliveries.values())), strict=True):
        measured[n] = replace(turns[n], arousal=arousal)
    return measured


def read_deliveries(turns: Sequence[Turn]) -> Deliveries:
    """How each turn was spoken. An unreadable clip is passed over, for labelling to flag."""
    clips = {place: turn.audio for place, turn in enumerate(turns) if turn.audio}
    channels = {path: probe(Path(path)).channels for path in {c.path for c in clips.values()}}
    clips = {n: clip for n, clip in clips.items() if (clip.channel or 0) < channels[clip.path]}
    deliveries = {}
    for group in by_file(clips):
        for place, found in zip(group, read_each(_measure, list(group.values())), strict=True):
            if not isinstance(found, UnreadableMedia):
                deliveries[place] = found
    return deliveries


def _measure(clips: Sequence[Clip]) -> list[Delivery | None]:
    return [delivery_of(samples) for samples in read_sounds(Path(), clips)]
