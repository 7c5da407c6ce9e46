"""Who is speaking now, in a stream. A speaker keeps the name that they were first given."""

from collections import Counter
from dataclasses import replace
from itertools import count

import numpy as np

from hgf.data.schema import Seconds
from hgf.data.turn import channel_name
from hgf.media.mixing import RATE
from hgf.speech.endpointing import MOMENT, powers
from hgf.speech.speakers import speaker_name, who_spoke
from hgf.speech.voices import VoiceEncoder, Windows
from hgf.transcripts.rttm import Speech

KEPT = 300  # Windows of each speaker, which is two minutes of their speech
QUIET = 0.01  # Of the loudest moment's power


class KnownVoices:
    def __init__(self, encoder: VoiceEncoder, speakers: int | None) -> None:
        self.encoder, self.speakers = encoder, speakers
        self.windows, self.names = Windows.joined([]), np.zeros(0, object)
        self._unused = map(speaker_name, count())

    def speech_in(self, samples: np.ndarray, offset: Seconds) -> list[Speech]:
        """All that is remembered is grouped anew, and each group takes its commonest old name."""
        new = self.encoder.windows(samples, offset)
        if not len(new.start):
            return []
        self.windows, old = Windows.joined([self.windows, new]), len(self.names)
        speech = who_spoke(self.windows)
        if self.speakers and len({part.speaker for part in speech}) > self.speakers:
            speech = who_spoke(self.windows, self.speakers)
        at = np.searchsorted([part.start for part in speech], self.windows.start, "right") - 1
        groups = [speech[index].speaker for index in at]
        names: dict[str, str] = {}
        for (group, name), _ in Counter(zip(groups, self.names, strict=False)).most_common():
            if name not in names.values():
                names.setdefault(group, name)
        for group in groups[old:]:
            names[group] = names.get(group) or next(self._unused)
        self.names = np.array([names.get(group) for group in groups], object)
        self._forget()
        return [
            replace(p, speaker=names[p.speaker])
            for p in speech
            if p.end > new.start[0] and p.speaker in names
        ]

    def _forget(self) -> None:
        kept = np.zeros(len(self.names), bool)
        for name in set(self.names):
            kept[np.flatnonzero(self.names == name)[-KEPT:]] = True
        self.windows = Windows(*(part[kept] for part in vars(self.windows).values()))
        self.names = self.names[kept]


def speech_by_channel(samples: np.ndarray, offset: Seconds) -> list[Speech]:
    """Each moment that is not quiet goes to its loudest channel."""
    each, length = powers(samples), MOMENT / RATE
    return [
        Speech(channel_name(int(moment.argmax())), offset + n * length, offset + (n + 1) * length)
        for n, moment in enumerate(each)
        if moment.max() > QUIET * each.max()
    ]
