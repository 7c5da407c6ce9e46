"""Speech packed into the chunks of 30 s that Whisper hears, with long pauses left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hgf.data.schema import Seconds
from hgf.media.mixing import RATE
from hgf.speech.activity import Span, excerpt, quietest_moment

LONGEST: Seconds = 29.5
FULL = 0.8  # A chunk may end at any pause once it is this share of the longest.
MARGIN: Seconds = 0.2  # It is kept on each side of speech, since the detector clips soft sounds.


@dataclass(frozen=True)
class Chunk:
    """Spans of speech that Whisper hears one after another.

    `parts` are those spans with their margins. Part `n` lies between `edges[n]` and `edges[n + 1]`
    on the chunk's own clock.
    """

    spans: Sequence[Span]
    parts: Sequence[Span]

    @property
    def edges(self) -> np.ndarray:
        return np.cumsum([0, *(end - start for start, end in self.parts)])

    @property
    def length(self) -> Seconds:
        return float(self.edges[-1])

    def sound(self, samples: np.ndarray) -> np.ndarray:
        """The chunk's own samples, out of those of the whole sound."""
        return np.concatenate([excerpt(samples, start, end) for start, end in self.parts])

    def place(self, start: Seconds, end: Seconds) -> Span:
        """Where a word that is timed on the chunk's clock lies in the whole sound.

        Whisper stretches a word over the pause beside it, so only the span that has most of the
        word is kept.
        """
        spans = np.array(self.spans)
        shifts = np.array(self.parts)[:, 0] - self.edges[:-1]
        shared = np.minimum(spans[:, 1], end + shifts) - np.maximum(spans[:, 0], start + shifts)
        best = shared.argmax()
        limits = spans[best] if shared[best] > 0 else self.parts[best]
        first, last = np.clip([start + shifts[best], end + shifts[best]], *limits)
        return float(first), float(last)


def chunks_of(
    samples: np.ndarray, spans: Sequence[Span], longest: Seconds = LONGEST
) -> list[Chunk]:
    """Chunks of at most `longest` that hold all the spans. Each ends in a pause if it can."""
    left = list(spans)
    chunks: list[Chunk] = []
    while left:
        heard_until = chunks[-1].spans[-1][1] if chunks else -MARGIN * 2
        parts = _with_margins(left, heard_until, len(samples) / RATE)
        ends = Chunk(left, parts).edges[1:]
        count = int(np.searchsorted(ends, longest, "right"))
        if count < len(left):
            possible = [n for n in range(count) if ends[n] >= FULL * longest]
            if possible:
                count = 1 + max(possible, key=lambda n: left[n + 1][0] - left[n][1])
            elif not count or ends[count - 1] < longest / 2:
                # One long span fills the chunk, so it is cut in two where it is quietest.
                latest = parts[count][1] - (ends[count] - longest)
                cut = quietest_moment(samples, latest - (1 - FULL) * longest, latest - MARGIN)
                left[count : count + 1] = [(left[count][0], cut), (cut, left[count][1])]
                continue
        chunks.append(Chunk(left[:count], parts[:count]))
        left = left[count:]
    return chunks


def _with_margins(spans: Sequence[Span], after: Seconds, before: Seconds) -> list[Span]:
    """Neighbours share the pause between them. `after` is where the speech before them ends."""
    starts, ends = np.array(spans).T
    middles = (np.append(after, ends[:-1]) + starts) / 2
    starts = np.maximum(starts - MARGIN, middles).clip(min=0)
    ends = np.minimum(ends + MARGIN, np.append(middles[1:], before))
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
