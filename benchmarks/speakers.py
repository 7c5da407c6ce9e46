"""`python -m benchmarks.speakers DATA [WHISPER]` scores the telling apart of voices.

Each recording is given its true turns with no names, first with no count and then with the true
one. With WHISPER, it is also heard bare. DATA holds calls/, monologues/, ami/, meld/ and ravdess/.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from benchmarks.composed import sound_of
from benchmarks.recognition import hear
from hgf.data.turn import Turn
from hgf.media.mixing import RATE
from hgf.speech.activity import cut_at_turns, speech_spans
from hgf.speech.recogniser import Recogniser
from hgf.speech.speakers import who_spoke
from hgf.speech.turns import turns_of
from hgf.speech.voices import VoiceEncoder, Windows
from hgf.transcripts.rttm import Speech, assign_speakers, read_rttm

TICK = 0.01
ACTORS = range(13, 25)
ACTED_PAIRS, TURNS_EACH = 20, 6


@dataclass(frozen=True)
class Sample:
    """A recording, and who really spoke when."""

    name: str
    sound: np.ndarray
    truth: list[Speech]


def turn_error(truth: Sequence[Speech], windows: Windows, count: int | None = None) -> float:
    """The share of the true turns' time that goes to the wrong speaker, or to none."""
    turns = [Turn("", part.start, part.end) for part in truth]
    given = [turn.speaker for turn in assign_speakers(turns, who_spoke(windows, count))]
    lengths = np.array([part.end - part.start for part in truth])
    real = np.unique([part.speaker for part in truth], return_inverse=True)[1]
    names, found = np.unique(given, return_inverse=True)
    shared = np.zeros((real.max() + 1, len(names)))
    np.add.at(shared, (real, found), lengths)
    shared = shared[:, names != ""]
    return float(1 - shared[linear_sum_assignment(shared, maximize=True)].sum() / lengths.sum())


def confusion(truth: Sequence[Speech], found: Sequence[Speech]) -> float:
    """Of the speech that is given a speaker, the share that goes to someone who is not speaking.

    Found speakers are matched one to one with true ones. There is no collar.
    """
    ticks = np.arange(0, max(part.end for part in truth), TICK)

    def speaking(speech: Sequence[Speech]) -> np.ndarray:
        names = sorted({part.speaker for part in speech})
        rows = np.zeros((len(names), len(ticks)))
        for part in speech:
            rows[names.index(part.speaker), (ticks >= part.start) & (ticks < part.end)] = 1
        return rows

    real = speaking(truth)
    given = speaking(found)
    shared = real @ given.T
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return float(1 - right / (real.any(axis=0) & given.any(axis=0)).sum())


def turn_windows(encoder: VoiceEncoder, sample: Sample) -> Windows:
    """The windows that hgf takes when it has a transcript."""
    times = [(part.start, part.end) for part in sample.truth]
    return encoder.windows(sample.sound, spans=cut_at_turns(speech_spans(sample.sound), times))


def recordings(folder: Path) -> Iterator[Sample]:
    for path in sorted([*folder.glob("*.opus"), *folder.glob("*.flac")]):
        own = path.with_suffix(".rttm")
        truth = read_rttm(own if own.exists() else folder / "speakers.rttm", path.stem)
        yield Sample(path.stem, sound_of(path), truth)


def spliced(name: str, speakers: Sequence[str], paths: Sequence[Path]) -> Sample:
    sounds = [sound_of(path) for path in paths]
    edges = np.cumsum([0, *map(len, sounds)]) / RATE
    truth = list(map(Speech, speakers, edges[:-1], edges[1:]))
    return Sample(name, np.concatenate(sounds), truth)


def sitcom_scene(data: Path) -> Sample:
    """MELD's dev dialogue 29."""
    rows = pd.read_csv(data / "meld/dev_sent_emo.csv").query("Dialogue_ID == 29")
    paths = [data / f"meld/dev_splits_complete/dia29_utt{n}.mp4" for n in rows["Utterance_ID"]]
    return spliced("dia29", list(rows["Speaker"]), paths)


def clips_of(data: Path, actor: int, emotions: str = "0?") -> list[Path]:
    return sorted(data.glob(f"ravdess/Actor_{actor:02}/03-01-{emotions}-*"))


def acted_pairs(data: Path) -> Iterator[Sample]:
    """Two actors take turns, in all eight of RAVDESS's emotions."""
    random = np.random.default_rng(0)
    for _ in range(ACTED_PAIRS):
        actors = random.choice(ACTORS, 2, replace=False)
        paths = []
        for actor in actors:
            clips = clips_of(data, actor)
            paths += [clips[n] for n in random.choice(len(clips), TURNS_EACH, replace=False)]
        paths = [paths[n] for n in random.permutation(len(paths))]
        yield spliced(f"{actors[0]} and {actors[1]}", [path.parent.name for path in paths], paths)


def main(data: Path, whisper: str | None) -> None:
    encoder = VoiceEncoder()
    sets = {name: recordings(data / name) for name in ("calls", "monologues", "ami")}
    sets |= {"meld": iter([sitcom_scene(data)]), "ravdess": acted_pairs(data)}
    recogniser = Recogniser(whisper) if whisper else None
    for title, samples in sets.items():
        rows = {}
        for sample in samples:
            windows = turn_windows(encoder, sample)
            count = len({part.speaker for part in sample.truth})
            bare = who_spoke(encoder.windows(sample.sound))
            row = {
                "speakers": count,
                "found": len({part.speaker for part in who_spoke(windows)}),
                "% no count": 100 * turn_error(sample.truth, windows),
                "% true count": 100 * turn_error(sample.truth, windows, count),
                "% no turns": 100 * confusion(sample.truth, bare),
            }
            if recogniser:
                turns = turns_of(hear(recogniser, sample.sound), bare)
                said = [Speech(t.speaker, t.start or 0, t.end or 0) for t in turns if t.speaker]
                row["% recognised rows"] = 100 * confusion(sample.truth, said)
            rows[sample.name] = row
        table = pd.DataFrame(rows).T
        table.loc["mean"] = table.mean()
        print(f"\n{title}\n{table.round(1).to_string()}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else None)
