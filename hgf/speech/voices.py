"""What a voice sounds like: a GE2E encoder's vector (Wan et al., 2018), and its timbre."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from hgf.data.schema import Seconds
from hgf.media.mixing import RATE
from hgf.speech.activity import Span, excerpt, speech_spans
from hgf.speech.voice_weights import voice_weights

WINDOW: Seconds = 1.6  # What the network was trained on
STEP: Seconds = 0.6
BANDS, WIDTH, FFT, HOP = 40, 256, 400, 160
SETTLING = 60  # Frames before the network has heard enough
LEVEL = 0.1  # Its spectrogram is not logarithmic, so loudness would pass for identity.
FAINT = 0.03  # Frames under this share of a window's mean power hold more noise than voice.
BATCH = 64


@dataclass(frozen=True)
class Windows:
    """Overlapping windows of speech, in order. Each stands for the time from `start` to `end`."""

    start: np.ndarray
    end: np.ndarray
    vectors: np.ndarray  # The encoder's, of unit length
    timbre: np.ndarray  # The mean logarithm of each mel band

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, which: np.ndarray) -> "Windows":
        return Windows(**{name: values[which] for name, values in vars(self).items()})

    @property
    def seconds(self) -> np.ndarray:
        return self.end - self.start

    @classmethod
    def joined(cls, parts: Sequence["Windows"]) -> "Windows":
        none = np.zeros(0)
        empty = cls(none, none, np.zeros((0, WIDTH), "f4"), np.zeros((0, BANDS), "f4"))
        columns = [[vars(part)[f.name] for part in (empty, *parts)] for f in fields(cls)]
        return cls(*map(np.concatenate, columns))


class VoiceEncoder:
    """Describes the voice in each moment of speech. `download` lets it fetch its weights."""

    def __init__(self, download: bool = True) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        with torch.device("meta"):
            lstm = nn.LSTM(BANDS, WIDTH, 3, batch_first=True)
            self.network = nn.ModuleDict({"lstm": lstm, "linear": nn.Linear(WIDTH, WIDTH)})
        self.network.load_state_dict(voice_weights(download), assign=True)
        self.filters = torch.tensor(FeatureExtractor.get_mel_filters(RATE, FFT, BANDS)).float().T

    def windows(
        self, samples: np.ndarray, offset: Seconds = 0.0, spans: Sequence[Span] | None = None
    ) -> Windows:
        """The windows of all the speech in `samples`, which start at `offset`.

        No window crosses the edge of one of `spans`, which by default are the `speech_spans`.
        """
        edges: list[Span] = []
        sounds = []
        for start, end in speech_spans(samples) if spans is None else spans:
            sound = excerpt(samples, start, end)
            count = max(1, round((end - start - WINDOW) / STEP) + 1)
            firsts = np.linspace(0, end - start - WINDOW, count)
            if count == 1:
                firsts = np.array([max(0, end - start - WINDOW) / 2])
            cuts = start + (firsts[1:] + firsts[:-1] + WINDOW) / 2
            edges += pairwise([start, *cuts, end])
            for first in firsts:
                sounds.append(excerpt(sound, first, first + WINDOW))
        starts, ends = offset + np.reshape(edges, (-1, 2)).T
        return Windows(starts, ends, *self._encode(sounds))

    def embed(self, samples: np.ndarray) -> np.ndarray | None:
        """One vector for one speaker's turn; None if it holds no speech."""
        found = self.windows(samples)
        return unit(found.seconds @ found.vectors) if len(found) else None

    @torch.no_grad()
    def _encode(self, sounds: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each sound's vector and timbre."""
        vectors = np.zeros((len(sounds), WIDTH), np.float32)
        timbre = np.zeros((len(sounds), BANDS), np.float32)
        for at in range(0, len(sounds), BATCH):
            rows = slice(at, at + BATCH)
            # A short sound is repeated: silence would sound the same for everyone.
            filled = [np.resize(sound, round(WINDOW * RATE)) for sound in sounds[rows]]
            batch = torch.from_numpy(LEVEL * (WINDOW * RATE) ** 0.5 * unit(np.array(filled, "f4")))
            spectra = torch.stft(
                batch, FFT, HOP, window=torch.hann_window(FFT), return_complex=True
            )
            bands = spectra.abs().square().mT @ self.filters
            states, _ = self.network["lstm"](bands)
            vectors[rows] = self.network["linear"](states[:, SETTLING:]).relu().mean(1)
            power = bands.sum(2, keepdim=True)
            is_loud = power >= FAINT * power.mean(1, keepdim=True)
            timbre[rows] = ((bands + 1e-6).log() * is_loud).sum(1) / is_loud.sum(1)
        return unit(vectors), timbre


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors, each scaled to a length of 1."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)
