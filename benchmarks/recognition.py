"""`python -m benchmarks.recognition DATA [WHISPER]`: word errors, and words lost when quiet."""

import gzip
import json
import re
import sys
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from benchmarks.composed import sound_of
from hgf.conversation.defaults import WHISPER
from hgf.data.turn import Turn
from hgf.media.mixing import RATE, Piece
from hgf.speech.activity import blocks, excerpt
from hgf.speech.recogniser import Recogniser
from hgf.transcripts.rttm import assign_speakers, read_rttm

QUIET_SIDES = {"gecko": "Virgil", "woz_SNG0480": "B"}
TURNED_DOWN = 25  # Decibels
QUIET_LENGTH = 130  # Seconds of each call


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z0-9']+", text.lower())


def said_in(data: Path, until: float = np.inf) -> list[str]:
    """The words of the call `gecko`, from its own transcript."""
    with gzip.open(data / "calls/gecko.json.gz") as file:
        terms = [term for turn in json.load(file)["monologues"] for term in turn["terms"]]
    return words_of(" ".join(term["text"] for term in terms if term["start"] < until))


def word_errors(said: Sequence[str], heard: Sequence[str]) -> float:
    """The word error rate: Levenshtein's distance, over the number of words said."""
    words = np.array(heard)
    places = np.arange(len(heard) + 1)
    distances = places
    for count, word in enumerate(said, start=1):
        best = np.append(count, np.minimum(distances[1:] + 1, distances[:-1] + (words != word)))
        distances = np.minimum.accumulate(best - places) + places
    return float(distances[-1] / len(said))


def hear(recogniser: Recogniser, sound: np.ndarray) -> list[Turn]:
    words = []
    for block in blocks([Piece(0, sound)]):
        words += recogniser.recognise(block.samples, offset=block.start).words
    return words


def surviving(recogniser: Recogniser, call: Path, side: str, length: int = QUIET_LENGTH) -> float:
    """Of the words heard from one side, the share heard the same once that side is turned down."""
    sound = sound_of(call)[: length * RATE]
    truth = read_rttm(call.with_suffix(".rttm"), call.stem)
    gains = np.ones_like(sound)
    for part in truth:
        if part.speaker == side:
            excerpt(gains, part.start, part.end)[:] = 10 ** (-TURNED_DOWN / 20)
    before = []
    speakers = []
    for turn in assign_speakers(hear(recogniser, sound), truth):
        before += words_of(turn.text)
        speakers += [turn.speaker] * len(words_of(turn.text))
    after = words_of(" ".join(word.text for word in hear(recogniser, sound * gains)))
    is_kept = np.zeros(len(before), bool)
    for match in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        is_kept[match.a : match.a + match.size] = True
    return float(is_kept[np.array(speakers) == side].mean())


def main(data: str, whisper: str = WHISPER) -> None:
    recogniser = Recogniser(whisper)
    calls = Path(data, "calls")
    heard = "".join(word.text for word in hear(recogniser, sound_of(calls / "gecko.opus")))
    print(f"Word errors on gecko: {word_errors(said_in(Path(data)), words_of(heard)):.1%}")
    for name, side in QUIET_SIDES.items():
        share = surviving(recogniser, calls / f"{name}.opus", side)
        print(f"{name}, with {side} turned down: {share:.1%} of their words survive")


if __name__ == "__main__":
    main(*sys.argv[1:])
