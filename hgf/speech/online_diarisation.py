"""Who is speaking now, in a stream. A speaker keeps the name that they were first given."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import count

import numpy as np

from hgf.data.schema import Seconds
from hgf.data.turn import channel_name
from hgf.media.mixing import RATE
from hgf.speech.speakers import diarise, speaker_name
from hgf.speech.voices import VoiceEncoder, Windows
from hgf.transcripts.rttm import Speech

KEPT = 200  # Windows of each speaker, which is over two minutes of their speech
MOMENT = RATE // 20
QUIET = 0.01  # Of the loudest moment's power


class KnownVoices:
    """The voices heard so far. They are told apart by the same decisions as a file's.

    `speakers` is the most that there can be. Not all may have spoken yet, so it forces no split.
    """

    def __init__(self, encoder: VoiceEncoder, speakers: int | None) -> None:
        self.encoder = encoder
        self.speakers = speakers
        self.windows = Windows.joined([])
        self.names = np.zeros(0, object)
        self._numbers = count()

    def speech_in(self, samples: np.ndarray, offset: Seconds) -> list[Speech]:
        """All that is remembered is grouped anew, and each group takes its commonest old name."""
        new = self.encoder.windows(samples, offset)
        if not len(new):
            return []
        old = len(self.windows)
        self.windows = Windows.joined([self.windows, new])
        found = diarise(self.windows)
        if self.speakers and found.count > self.speakers:
            found = diarise(self.windows, self.speakers)
        speech = found.speech
        at = np.searchsorted([part.start for part in speech], self.windows.start, "right") - 1
        groups = [speech[index].speaker for index in at]
        names: dict[str, str] = {}
        for (group, name), _ in Counter(zip(groups, self.names, strict=False)).most_common():
            if name not in names.values():
                names.setdefault(group, name)
        for group in groups[old:]:
            names[group] = names.get(group) or self._free_name(names.values())
        self.names = np.array([names.get(group) for group in groups], object)
        self._forget()
        return [
            replace(p, speaker=names[p.speaker])
            for p in speech
            if p.end > new.start[0] and p.speaker in names
        ]

    def _free_name(self, taken: Collection[str]) -> str:
        """A new name, unless the given number have been used already."""
        number = next(self._numbers)
        if self.speakers and number >= self.speakers:
            return next(name for name in map(speaker_name, count()) if name not in taken)
        return speaker_name(number)

    def _forget(self) -> None:
        kept = np.zeros(len(self.names), bool)
        for name in set(self.names):
            kept[np.flatnonzero(self.names == name)[-KEPT:]] = True
        self.windows = self.windows[kept]
        self.names = self.names[kept]


def speech_by_channel(samples: np.ndarray, offset: Seconds) -> list[Speech]:
    """Each moment that is not quiet goes to its loudest channel."""
    whole = samples[: len(samples) // MOMENT * MOMENT]
    each = np.square(whole).reshape(-1, MOMENT, samples.shape[1]).sum(axis=1)
    length = MOMENT / RATE
    return [
        Speech(channel_name(int(moment.argmax())), offset + n * length, offset + (n + 1) * length)
        for n, moment in enumerate(each)
        if moment.max() > QUIET * each.max()
    ]
