"""Who spoke when, from the voice in each window of speech.

The windows are first put into more groups than there can be speakers. The two groups that are
likeliest to be one person are then merged, again and again, until all that are left differ.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from hgf.data.store import read_arrays, write_arrays
from hgf.speech.voice_groups import Grouping, smoothed_points
from hgf.speech.voices import Windows
from hgf.transcripts.rttm import Speech

COUNTER = Path(__file__).with_name("counter.safetensors")
MOST_FOUND = 10  # Speakers, where no number is given
SPARE_GROUPS = 2
WINDOWS_A_GROUP = 4  # A short recording starts with fewer groups.
MOST_COMPARED = 1500  # Windows that are compared in pairs, so that memory is bounded
RUN = 5  # Of more windows than that, runs of this many are drawn.
# A group with less of the speech than this is laughter, breath or overlap more often than a person.
LEAST_SHARE = 0.025
LEAST_SPEECH = (1.2, 8.0)  # Bounds on that, in seconds
# Two groups stay apart if they are this likely to be two people. Taking two for one counts as
# twice as bad as giving one two names, which a merge mends.
APART = 1 / 3
APART_IF_EXPECTED = 0.1  # The same, while there are no more groups than a given number
CLOSE = (0.15, 0.6)  # A probability between these is a close call.


@dataclass(frozen=True)
class SpeakerCounter:
    """What is fitted, by `python -m benchmarks.fit_speakers`."""

    whitening: np.ndarray  # Shrinks the directions in which one person's voice varies.
    effort: np.ndarray  # The direction in which a voice moves most when it is raised
    weights: np.ndarray  # A logistic regression over `Grouping.signs`, with its intercept last

    def chances(self, signs: np.ndarray) -> np.ndarray:
        """For each pair of groups, the probability that they are two people."""
        return expit(signs @ self.weights[:-1] + self.weights[-1])

    def save(self, path: Path) -> None:
        write_arrays(path, "speaker counter", vars(self))


@dataclass(frozen=True)
class Diarisation:
    """Who spoke when, and how sure the number of speakers is."""

    speech: list[Speech]
    count: int
    runner_up: int | None = None  # Another number, if it was nearly as likely


@dataclass(frozen=True)
class Stage:
    """One stage of merging."""

    groups: np.ndarray  # Each window's, numbered from 0
    pair: tuple[int, int]  # The two groups that are merged next
    signs: np.ndarray  # That pair's
    chance: float  # That they are two people. It is 1 if only one group is left.

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1


@cache
def fitted_counter() -> SpeakerCounter:
    return SpeakerCounter(**read_arrays(COUNTER, "speaker counter")[0])


def speaker_name(number: int) -> str:
    return f"Speaker {number + 1}"


def who_spoke(windows: Windows, count: int | None = None) -> list[Speech]:
    """The speech that `diarise` finds."""
    return diarise(windows, count).speech


def diarise(
    windows: Windows, count: int | None = None, counter: SpeakerCounter | None = None
) -> Diarisation:
    """Tell the voices in one recording apart. Speakers are numbered as they first speak.

    Args:
        windows: What `VoiceEncoder.windows` gives.
        count: The number of speakers, if it is known. Fewer are found where the only way to
            reach it is to split one voice.
        counter: By default, the one that comes with hgf.
    """
    if len(windows) < 2 or count == 1:
        return Diarisation(_speech(windows, np.zeros(len(windows), int)), min(len(windows), 1))
    counter = counter or fitted_counter()
    grouping = Grouping(_sample(windows), counter.whitening)
    most = count or MOST_FOUND
    last_merged = 0.0
    for stage in merging(grouping, counter, max(most, MOST_FOUND) + SPARE_GROUPS):
        if stage.count <= most and stage.chance >= (APART_IF_EXPECTED if count else APART):
            break
        last_merged = stage.chance
    runner_up = None
    if last_merged > CLOSE[0]:
        runner_up = stage.count + 1
    elif stage.chance < CLOSE[1]:
        runner_up = stage.count - 1

    groups = stage.groups
    if len(groups) < len(windows):
        points = smoothed_points(windows, counter.whitening)
        groups = (points @ grouping.centres(groups).T).argmax(axis=1)
    return Diarisation(_speech(windows, groups), stage.count, runner_up)


def merging(grouping: Grouping, counter: SpeakerCounter, most: int) -> Iterator[Stage]:
    """Every stage, from `most` groups or fewer down to one."""
    groups = grouping.first_groups(min(most, 2 + len(grouping.windows) // WINDOWS_A_GROUP))
    seconds = grouping.windows.seconds
    least = np.clip(LEAST_SHARE * seconds.sum(), *LEAST_SPEECH)
    while groups.any():
        signs = grouping.signs(groups, counter.effort)
        ones, others = np.triu_indices(groups.max() + 1, 1)
        is_slight = np.bincount(groups, seconds) < least
        chances = counter.chances(signs)
        chances[is_slight[ones] | is_slight[others]] -= 1  # These go first, whatever they are like.
        n = chances.argmin()
        yield Stage(groups, (ones[n], others[n]), signs[n], max(0.0, float(chances[n])))
        groups = grouping.settled(np.where(groups == others[n], ones[n], groups))
    yield Stage(groups, (0, 0), np.zeros(0), 1.0)


def _sample(windows: Windows) -> Windows:
    """Short runs from all through a long recording."""
    if len(windows) <= MOST_COMPARED:
        return windows
    firsts = np.linspace(0, len(windows) - RUN, MOST_COMPARED // RUN).astype(int)
    return windows[(firsts[:, None] + np.arange(RUN)).ravel()]


def _speech(windows: Windows, groups: np.ndarray) -> list[Speech]:
    numbers: dict[int, int] = {}
    speech: list[Speech] = []
    for start, end, group in zip(windows.start, windows.end, groups, strict=True):
        name = speaker_name(numbers.setdefault(group, len(numbers)))
        if speech and speech[-1].speaker == name and speech[-1].end >= start:
            start = speech.pop().start
        speech.append(Speech(name, float(start), float(end)))
    return speech
