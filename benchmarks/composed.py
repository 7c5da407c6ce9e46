"""Conversations composed from audiobook readers, to fit the telling apart of voices on.

Each reader is cut into turns and played through several lines, which is the slow part. Any number
of conversations can then be dealt from those turns.
"""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from scipy import fft, signal

from hgf.media.sound import RATE, stream_sound
from hgf.speech.activity import excerpt
from hgf.speech.voices import VoiceEncoder, Windows, unit
from hgf.transcripts.rttm import Speech


@dataclass(frozen=True)
class Line:
    """What lies between a voice and the recording."""

    telephone: bool = False
    reverberation: float = 0.0  # Seconds for an echo to fall by 60 dB
    noise: float = 50.0  # Decibels under the speech
    bit_rate: int = 24_000
    same_microphone: bool = False  # Each reader's own colouring is evened out.


LINES = (
    Line(),
    Line(noise=30, reverberation=0.3, same_microphone=True),
    Line(noise=18, reverberation=0.6, bit_rate=16_000),
    Line(telephone=True, noise=40, same_microphone=True),
    Line(telephone=True, noise=25, bit_rate=10_000),
    Line(telephone=True, noise=32, reverberation=0.25, bit_rate=14_000),
)
COUNTS = (0.3, 0.45, 0.12, 0.07, 0.03, 0.03)  # The shares of conversations with 1, 2, … speakers
ALIKE = 0.5  # The share whose speakers are those who sound most alike
EMOTIONAL = 0.5  # The share in which turns have moods
TEMPER = 1.2  # The most by which an actor's mood is multiplied
NO_PAUSE = 0.15  # The share of turns that follow at once


@dataclass(frozen=True)
class Take:
    """One reader's turns, as they sound on one line."""

    reader: str
    line: int
    turns: list[Windows]

    @property
    def sex(self) -> str:
        return self.reader[-1]

    @cached_property
    def voice(self) -> np.ndarray:
        return unit(Windows.joined(self.turns).vectors.mean(axis=0))


@dataclass(frozen=True)
class Mood:
    """What an emotion adds to each measure of a voice."""

    vector: np.ndarray
    timbre: np.ndarray


def sound_of(path: Path) -> np.ndarray:
    """The whole of a recording that has no gaps."""
    return np.concatenate([piece.samples for piece in stream_sound(path)])


def fitting_readers(data: Path) -> list[str]:
    """All but those who also read a monologue, since the monologues are for checking."""
    with (data / "readers/index.csv").open(encoding="utf-8") as file:
        readers = {Path(row["file"]).stem for row in csv.DictReader(file)}
    return sorted(r for r in readers if not (data / f"monologues/mono_{r}.opus").exists())


def takes(data: Path, encoder: VoiceEncoder) -> Iterator[Take]:
    """Every fitting reader on every line."""
    random = np.random.default_rng(0)
    sounds = {r: sound_of(data / f"readers/{r}.opus") for r in fitting_readers(data)}
    usual = np.mean([_colouring(sound) for sound in sounds.values()], axis=0)
    for reader, sound in sounds.items():
        for number, line in enumerate(LINES):
            voice = _filtered(sound, usual - _colouring(sound)) if line.same_microphone else sound
            turns = list(_turns(voice, random))
            heard = _through(line, np.concatenate(turns), random)
            found = encoder.windows(heard)
            ends = np.cumsum([len(turn) for turn in turns]) / RATE
            in_turn = np.searchsorted(ends, (found.start + found.end) / 2)
            yield Take(reader, number, [found[in_turn == n] for n in np.unique(in_turn)])


def moods(actors: Sequence[Sequence[Windows]]) -> list[Mood]:
    """How each acted clip differs from the mean of its actor's clips."""
    found: list[Mood] = []
    for clips in actors:
        heard = [clip for clip in clips if len(clip)]
        vectors = np.array([clip.vectors.mean(axis=0) for clip in heard])
        timbre = np.array([clip.timbre.mean(axis=0) for clip in heard])
        found += map(Mood, vectors - vectors.mean(axis=0), timbre - timbre.mean(axis=0))
    return found


def conversation(
    takes: Sequence[Take], moods: Sequence[Mood], random: np.random.Generator
) -> tuple[list[Speech], Windows]:
    """Who really spoke when, and the windows. All are on one line, and often of one sex."""
    line = random.integers(len(LINES))
    sexes = random.choice(["F", "M", "FM"], p=[0.45, 0.3, 0.25])
    pool = [take for take in takes if take.line == line and take.sex in sexes]
    count = 1 + random.choice(len(COUNTS), p=COUNTS)
    most_turns = np.exp(random.uniform(np.log(4), np.log(60)))
    pool = [pool[n] for n in random.permutation(len(pool))]
    if random.random() < ALIKE:
        first = pool[0].voice
        pool.sort(key=lambda take: -take.voice @ first)
    turns = []
    for place, take in enumerate(pool[:count]):
        share = random.uniform(0.1, 1) if place else 1
        for n in random.permutation(len(take.turns))[: 1 + int(share * most_turns)]:
            turns.append((take.reader, take.turns[n]))

    temper = random.uniform(0, TEMPER) if random.random() < EMOTIONAL else 0
    truth = []
    parts = []
    at = 0.0
    for n in random.permutation(len(turns)):
        reader, turn = turns[n]
        mood = moods[int(random.integers(len(moods)))]
        strength = temper * random.random()
        shift = at - turn.start[0]
        turn = Windows(
            turn.start + shift,
            turn.end + shift,
            unit((turn.vectors + strength * mood.vector).clip(min=0)).astype("f4"),
            (turn.timbre + strength * mood.timbre).astype("f4"),
        )
        truth.append(Speech(reader, at, turn.end[-1]))
        parts.append(turn)
        at = turn.end[-1] + (0 if random.random() < NO_PAUSE else 0.4)
    return truth, Windows.joined(parts)


def _turns(sound: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """From a single word to several sentences, each in a slightly different manner.

    People who talk vary more than people who read, and they move about the microphone.
    """
    at = 0.0
    while at < len(sound) / RATE - 1:
        length = random.uniform(0.3, 1) if random.random() < 0.35 else random.uniform(1, 7)
        effort = random.normal()
        turn = signal.resample_poly(excerpt(sound, at, at + length), 100, 100 + round(2 * effort))
        tilt = np.linspace(0, 3 * effort, 8) + random.normal(0, 1.5, 8)
        yield np.pad(_filtered(turn, tilt), RATE // 5)
        at += length


def _colouring(sound: np.ndarray) -> np.ndarray:
    """The long-term spectrum, in decibels."""
    frames = sound[: len(sound) // 64 * 64].reshape(-1, 64) / sound.std()
    power = np.mean(np.abs(fft.rfft(frames * np.hanning(64))) ** 2, axis=0)
    return 10 * np.log10(power + 1e-5 * power.max())


def _filtered(sound: np.ndarray, decibels: np.ndarray) -> np.ndarray:
    """`decibels` are gains at even steps of frequency."""
    taps = signal.firwin2(129, np.linspace(0, 1, len(decibels)), 10 ** (decibels / 20))
    return signal.oaconvolve(sound, taps, "same")


def _through(line: Line, sound: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if line.reverberation:
        times = np.arange(0, line.reverberation, 1 / RATE)
        echoes = random.normal(size=len(times)) * 1000 ** (-times / line.reverberation)
        echoes *= line.reverberation / np.linalg.norm(echoes)
        echoes[0] = 1
        sound = signal.oaconvolve(sound, echoes)[: len(sound)]
    white = fft.rfft(random.normal(size=fft.next_fast_len(len(sound), real=True)))
    pink = fft.irfft(white / np.sqrt(np.arange(len(white)) + len(white) / 80))
    noise = np.resize(pink, len(sound)) / pink.std()
    sound = sound + noise * sound.std() * 10 ** (-line.noise / 20)
    if line.telephone:
        band = [random.uniform(150, 350), random.uniform(3200, 3700)]
        sound = signal.sosfilt(signal.butter(5, band, "bandpass", fs=RATE, output="sos"), sound)
    return _coded(0.8 * sound / np.abs(sound).max(), line.bit_rate)


def _coded(sound: np.ndarray, bit_rate: int) -> np.ndarray:
    """Through Opus and back."""
    content = io.BytesIO()
    with av.open(content, "w", "ogg") as file:
        stream = file.add_stream("libopus", RATE, {"compression_level": "0"}, layout="mono")
        stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(sound[None].astype("f4"), "flt", "mono")
        frame.sample_rate = RATE
        file.mux(stream.encode(frame) + stream.encode(None))
    content.seek(0)
    with av.open(content, "r") as file:
        decoded = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    return signal.resample_poly(decoded, 1, 48_000 // RATE)
