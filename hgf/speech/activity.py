"""Where in a sound someone speaks, by Silero's detector, which faster-whisper carries."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from hgf.compute.onnx_runtime import import_onnx_runtime
from hgf.data.schema import Seconds
from hgf.media.mixing import RATE, Piece

Span = tuple[Seconds, Seconds]
PAUSE: Seconds = 0.06  # People answer each other this quickly.
MARGIN: Seconds = 0.03
SHORTEST_PIECE: Seconds = 0.15  # Less than this says nothing of a voice.
BLOCK: Seconds = 240.0  # Memory stays that of one block, however long the recording.
SEARCHED: Seconds = 30.0  # A block is cut in the longest pause of this last part.

FRAME = RATE // 50
LEVEL = 0.12  # The root mean square to which the loudest frame of each moment is brought
NEARBY, NOISE_SPAN = 41, 501  # Frames that set a moment's level, and its background noise
ABOVE_NOISE = 10.0  # Background noise stays this many times below LEVEL.
WIDEST_RANGE = 100.0  # Nothing is raised this many times more than the loudest sound.
SILENCE = 3e-5  # One step of 16-bit sound


def speech_spans(samples: np.ndarray, pause: Seconds = PAUSE) -> list[Span]:
    """The start and end of each stretch of speech, loud or quiet.

    Stretches are parted wherever there is a silence of `pause` or more.
    """
    from faster_whisper.vad import get_speech_timestamps

    if not samples.any():
        return []
    import_onnx_runtime()
    found = get_speech_timestamps(
        levelled(samples),
        min_silence_duration_ms=round(pause * 1000),
        speech_pad_ms=round(MARGIN * 1000),
    )
    return [(span["start"] / RATE, span["end"] / RATE) for span in found]


def levelled(samples: np.ndarray) -> np.ndarray:
    """The samples with loud and quiet passages brought to one level.

    Both the detector and Whisper pass over speech that is much quieter than what surrounds it.
    """
    frames = np.pad(samples.astype(np.float32), (0, -len(samples) % FRAME)).reshape(-1, FRAME)
    levels = frames.std(axis=1)
    noise = minimum_filter1d(uniform_filter1d(levels, 5), NOISE_SPAN)
    lowest = np.maximum(ABOVE_NOISE * noise, max(levels.max() / WIDEST_RANGE, SILENCE))
    peaks = np.maximum(maximum_filter1d(levels, NEARBY), lowest)
    gains = np.exp(uniform_filter1d(np.log(LEVEL / peaks), NEARBY // 2))
    return (frames * gains[:, None]).ravel()[: len(samples)]


def joined_spans(spans: Iterable[Span], pause: Seconds) -> list[Span]:
    """The spans, joined wherever less than `pause` lies between them."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and start - joined[-1][1] < pause:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def quietest_moment(samples: np.ndarray, start: Seconds, end: Seconds) -> Seconds:
    """The middle of the quietest 60 ms between two times, which is likely to lie between words."""
    part = excerpt(samples, start, end)
    powers = uniform_filter1d(np.square(part), 3 * FRAME)
    return max(0.0, start) + int(powers.argmin()) / RATE


def excerpt(samples: np.ndarray, start: Seconds, end: Seconds) -> np.ndarray:
    """The samples between two times."""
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


def cut_at_turns(spans: Sequence[Span], turns: Sequence[Span]) -> list[Span]:
    """The speech within the turns, cut wherever a turn starts or ends."""
    starts, ends = np.reshape(turns, (-1, 2)).T
    edges = np.unique([starts, ends])
    pieces = []
    for first, last in spans:
        for start, end in pairwise([first, *edges[(edges > first) & (edges < last)], last]):
            if end - start >= SHORTEST_PIECE and ((starts < end) & (ends > start)).any():
                pieces.append((start, end))
    return pieces
