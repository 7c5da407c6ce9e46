"""The pitch, loudness and brightness of a voice, fifty times a second."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import maximum_filter1d

from hgf.media.mixing import RATE

FRAME_RATE = 50
LENGTH, FFT = 720, 1024  # Samples in a frame, and in its transform
LOWEST, HIGHEST = 65, 600  # Pitch, in hertz
BRIGHT, TOP = 500, 4000  # Brightness is the power between these, over the power below.
VOICED = 0.55  # How nearly a voiced frame repeats itself, from 0 to 1
OCTAVE_COST = 0.04  # A sound also repeats at twice its period, so the shorter is favoured.
FAINT = 25.0  # Decibels under the loudest nearby frame. Hum and echoes lie below this.
BATCH = 2000


def prosody(samples: np.ndarray) -> np.ndarray:
    """Frame by measure: pitch in semitones, then loudness and brightness in decibels.

    Frame `n` is centred on `n / FRAME_RATE` seconds. It holds NaN where no voice sounds.
    """
    padded = np.pad(samples.astype(np.float32), LENGTH // 2)
    frames = sliding_window_view(padded, LENGTH)[:: RATE // FRAME_RATE]
    batches = [_measure(frames[at : at + BATCH]) for at in range(0, len(frames), BATCH)]
    found = np.concatenate(batches)
    measures, periodicity = found[:, :3], found[:, 3]
    loudness = measures[:, 1]
    is_faint = loudness < maximum_filter1d(loudness, FRAME_RATE) - FAINT
    measures[is_faint | (periodicity < VOICED)] = np.nan
    return measures


def _measure(frames: np.ndarray) -> np.ndarray:
    """The three measures and the periodicity. Pitch is by autocorrelation (Boersma, 1993)."""
    taper = np.hanning(LENGTH).astype(np.float32)
    hertz = fft.rfftfreq(FFT, 1 / RATE)
    centred = frames - frames.mean(axis=1, keepdims=True)
    power = np.abs(fft.rfft(centred * taper, FFT)) ** 2
    power[:, (hertz < LOWEST) | (hertz > TOP)] = 0
    low = power[:, hertz < BRIGHT].sum(axis=1) + 1e-20
    high = power[:, hertz >= BRIGHT].sum(axis=1) + 1e-20

    lags = np.arange(RATE // HIGHEST, RATE // LOWEST)
    of_taper = fft.irfft(np.abs(fft.rfft(taper, FFT)) ** 2)
    correlation = fft.irfft(power)
    likeness = correlation[:, lags] / (correlation[:, :1] + 1e-20) * (of_taper[0] / of_taper[lags])
    best = (likeness - OCTAVE_COST * np.log2(lags)).argmax(axis=1)
    periodicity = np.where(best > 0, likeness[np.arange(len(best)), best], 0)  # An edge is no peak.

    pitch = 12 * np.log2(RATE / lags[best])
    measures = [pitch, 10 * np.log10(low + high), 10 * np.log10(high / low), periodicity]
    return np.stack(measures, axis=1).astype(np.float32)
