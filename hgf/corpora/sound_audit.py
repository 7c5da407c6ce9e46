"""The audit's checks on sound: silence, and speech that does not fit its text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from joblib import Parallel, delayed

from hgf.compute.progress import progress
from hgf.compute.runtime import worker_count
from hgf.corpora.corpus import Corpus, Finding
from hgf.data.schema import Clip, Seconds
from hgf.media.container import UnreadableMedia, span
from hgf.media.grouping import by_file, read_each
from hgf.media.sound import read_sounds, sound_fault

OPENING: Seconds = 0.5
# Talk runs at about 12 letters a second. Short texts and short clips prove nothing.
FASTEST = 35
FEWEST_LETTERS = 20
SLOWEST = 1
FEWEST_SECONDS = 10
MESSAGES = {"audio_silent": "is digital silence", "audio_too_short": "has 0.1 s of sound or less"}


def silent_clips(corpus: Corpus) -> Iterator[Finding]:
    """A finding for each clip that is silent, too short or unreadable."""
    clips = {u.key: u.audio for u in corpus.utterances if u.audio}
    # Nearly every clip shows in its opening that it has sound, and is read no further.
    openings = {}
    for key, clip in clips.items():
        start, end = span(clip)
        openings[key] = replace(clip, end=min(end, start + OPENING))
    doubtful = {key: clips[key] for key in _faults(corpus.folder, openings)}
    for key, fault in sorted(_faults(corpus.folder, doubtful).items()):
        message = MESSAGES.get(fault, "cannot be read")
        yield Finding(fault, key, f"This row's part of {clips[key].path} {message}.")


def odd_speech_rates(corpus: Corpus) -> Iterator[Finding]:
    """A finding for each clip whose length does not fit its text. It may be wrongly cut."""
    for utterance in corpus.utterances:
        seconds = corpus.lengths.get(utterance.key)
        letters = sum(letter.isalnum() for letter in utterance.text)
        if not (seconds and letters):
            continue
        message = f"{letters} letters in {seconds:.1f} s: check the clip and its times."
        if letters >= FEWEST_LETTERS and letters / seconds > FASTEST:
            yield Finding("speech_too_fast", utterance.key, message)
        if seconds >= FEWEST_SECONDS and letters / seconds < SLOWEST:
            yield Finding("speech_too_slow", utterance.key, message)


def _faults(folder: Path, clips: Mapping[str, Clip]) -> dict[str, str]:
    """The flag of each clip that has one, by its key."""
    pool = Parallel(worker_count(), prefer="threads", return_as="generator")
    groups = by_file(clips)
    listen = partial(_listen, folder)
    done = pool(delayed(read_each)(listen, list(group.values())) for group in groups)
    flags = {}
    for group, faults in zip(groups, progress(done, "Listening", len(groups)), strict=True):
        for key, fault in zip(group, faults, strict=True):
            if isinstance(fault, UnreadableMedia):
                flags[key] = "media_unreadable"
            elif fault:
                flags[key] = fault
    return flags


def _listen(folder: Path, clips: Sequence[Clip]) -> list[str | None]:
    return [sound_fault(samples) for samples in read_sounds(folder, clips)]
