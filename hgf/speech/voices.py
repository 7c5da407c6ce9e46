"""What a voice sounds like, as a unit vector: a GE2E encoder (Wan et al., 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn

from hgf.data.schema import Seconds
from hgf.data.store import read_arrays
from hgf.media.mixing import RATE
from hgf.speech.activity import excerpt, speech_spans
from hgf.speech.voice_weights import voice_weights

WINDOW: Seconds = 1.6  # What the network was trained on
STEP: Seconds = 0.4
BANDS, WIDTH, FFT, HOP = 40, 256, 400, 160
SETTLING = 60  # Frames before the network has heard enough
LEVEL = 0.1  # Its spectrogram is not logarithmic, so loudness would pass for identity.
BATCH = 64
MANNER = Path(__file__).with_name("manner.safetensors")


@dataclass(frozen=True)
class Windows:
    """Overlapping windows of speech, in order. Each stands for the time from `start` to `end`."""

    start: np.ndarray
    end: np.ndarray
    effort: np.ndarray  # Its place in the first direction of manner, between calm and raised
    vectors: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Windows"]) -> "Windows":
        none = np.zeros(0)
        parts = [cls(none, none, none, np.zeros((0, WIDTH), np.float32)), *parts]
        return cls(
            **{f.name: np.concatenate([vars(p)[f.name] for p in parts]) for f in fields(cls)}
        )


class VoiceEncoder:
    """`manner` holds the directions in which one voice moves between emotions, which are removed.

    benchmarks/speakers.py fits the default ones.
    """

    def __init__(self, manner: np.ndarray | None = None) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        with torch.device("meta"):
            lstm, linear = nn.LSTM(BANDS, WIDTH, 3, batch_first=True), nn.Linear(WIDTH, WIDTH)
        self.network = nn.ModuleDict({"lstm": lstm, "linear": linear})
        self.network.load_state_dict(voice_weights(), assign=True)
        self.filters = torch.tensor(FeatureExtractor.get_mel_filters(RATE, FFT, BANDS)).float().T
        self.manner = read_arrays(MANNER, "manner")[0]["directions"] if manner is None else manner

    def windows(self, samples: np.ndarray, offset: Seconds = 0.0) -> Windows:
        """Of all the speech in the samples, which start at `offset`. None crosses a pause."""
        edges: list[tuple[float, float]] = []
        sounds = []
        for start, end in speech_spans(samples):
            count = max(1, round((end - start - WINDOW) / STEP) + 1)
            first = start + WINDOW / 2 if count > 1 else (start + end) / 2
            middles = np.linspace(first, end - WINDOW / 2, count)
            cuts = [start, *(middles[1:] + middles[:-1]) / 2, end]
            edges += pairwise(cuts)
            sounds += [
                excerpt(samples, max(start, middle - WINDOW / 2), min(end, middle + WINDOW / 2))
                for middle in middles
            ]
        starts, ends = offset + np.reshape(edges, (-1, 2)).T
        vectors = self._encode(sounds)
        manner = vectors @ self.manner.T
        return Windows(starts, ends, manner[:, 0], unit(vectors - manner @ self.manner))

    def embed(self, samples: np.ndarray) -> np.ndarray | None:
        """One vector for one speaker's turn; None if it holds no speech."""
        found = self.windows(samples)
        return unit((found.end - found.start) @ found.vectors) if len(found.start) else None

    @torch.no_grad()
    def _encode(self, sounds: Sequence[np.ndarray]) -> np.ndarray:
        vectors = np.zeros((len(sounds), WIDTH), np.float32)
        for at in range(0, len(sounds), BATCH):
            # A short sound is repeated: silence would sound the same for everyone.
            filled = [np.resize(sound, round(WINDOW * RATE)) for sound in sounds[at : at + BATCH]]
            batch = torch.from_numpy(LEVEL * (WINDOW * RATE) ** 0.5 * unit(np.array(filled, "f4")))
            spectra = torch.stft(
                batch, FFT, HOP, window=torch.hann_window(FFT), return_complex=True
            )
            states, _ = self.network["lstm"](spectra.abs().square().mT @ self.filters)
            vectors[at : at + BATCH] = self.network["linear"](states[:, SETTLING:]).relu().mean(1)
        return unit(vectors)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)
