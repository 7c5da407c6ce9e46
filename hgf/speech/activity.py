"""Where in a sound someone speaks, by Silero's detector, which faster-whisper carries."""

from collections.abc import Iterable, Iterator

import numpy as np

from hgf.compute.onnx_runtime import import_onnx_runtime
from hgf.data.schema import Seconds
from hgf.media.mixing import RATE, Piece

Span = tuple[Seconds, Seconds]
PAUSE: Seconds = 0.06  # People answer each other this quickly.
MARGIN: Seconds = 0.03
LEVEL, MOST_GAIN = 0.3, 30.0
BLOCK: Seconds = 240.0  # Memory stays that of one block, however long the recording.
SEARCHED: Seconds = 30.0  # A block's end, in which it is cut


def speech_spans(samples: np.ndarray, pause: Seconds = PAUSE) -> list[Span]:
    """The stretches of speech, parted wherever there is a `pause`."""
    from faster_whisper.vad import get_speech_timestamps

    if not samples.any():
        return []
    import_onnx_runtime()
    found = get_speech_timestamps(
        audible(samples),
        min_silence_duration_ms=round(pause * 1000),
        speech_pad_ms=round(MARGIN * 1000),
    )
    return [(span["start"] / RATE, span["end"] / RATE) for span in found]


def audible(samples: np.ndarray) -> np.ndarray:
    """Raised to an ordinary level, since the detector misses much of a quiet recording."""
    loud = np.quantile(np.abs(samples[samples != 0]), 0.999)
    return samples.astype(np.float32) * np.float32(np.clip(LEVEL / loud, 1, MOST_GAIN))


def excerpt(samples: np.ndarray, start: Seconds, end: Seconds) -> np.ndarray:
    return samples[max(0, round(start * RATE)) : round(end * RATE)]


def blocks(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """The same sound in blocks of a few minutes, each cut in a pause. Short gaps become silence."""
    held = None
    for piece in pieces:
        if held and piece.start - held.end > SEARCHED:
            yield held
            held = None
        if held:
            at = max(0, round((piece.start - held.start) * RATE))
            before = np.pad(held.samples[:at], (0, max(0, at - len(held.samples))))
            piece = Piece(held.start, np.concatenate([before, piece.samples]))
        held = piece
        while held.end - held.start > BLOCK + SEARCHED:
            at = round(_longest_pause(held.samples) * RATE)
            yield Piece(held.start, held.samples[:at])
            held = Piece(held.start + at / RATE, held.samples[at:])
    if held:
        yield held


def _longest_pause(samples: np.ndarray) -> Seconds:
    since = BLOCK - SEARCHED
    edges = [0, *np.ravel(speech_spans(excerpt(samples, since, BLOCK))), SEARCHED]
    start, end = max(zip(edges[::2], edges[1::2], strict=True), key=lambda p: p[1] - p[0])
    return since + (start + end) / 2
