"""Follow faces from frame to frame, and guess which of them is speaking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from hgf.features.visual.detector import Detection
from hgf.features.visual.framing import SIDE, crop_face

MAX_MOVE = 0.7  # In face heights, between two sightings
MAX_GROWTH = 1.4
MAX_MISSED_FRAMES = 2
MIN_LIKENESS = 0.5  # Correlation of colour histograms; below it, a cut has put another face here.
# Where the eyes and the nose go when a face is aligned to compare its mouth over time
ALIGNED = np.array([[0.32, 0.3], [0.68, 0.3], [0.5, 0.52]], np.float32) * SIDE
EYES, MOUTH = np.s_[8:24, 10:38], np.s_[29:45, 12:36]


@dataclass(frozen=True)
class Sighting:
    frame: int
    centre: np.ndarray
    height: float
    crop: np.ndarray
    aligned: np.ndarray
    colours: np.ndarray

    @classmethod
    def of(cls, frame: int, image: np.ndarray, grey: np.ndarray, face: Detection) -> "Sighting":
        centre = face.box[:2] + face.box[2:] / 2
        height = max(2.0, float(face.box[3]))
        # Hair and clothes tell people apart better than skin does.
        bust = cv2.getRectSubPix(image, (round(1.5 * height), round(2.2 * height)), centre.tolist())
        colours = cv2.calcHist([bust], [0, 1, 2], None, [6] * 3, [0, 256] * 3)
        warp = cv2.estimateAffinePartial2D(face.landmarks[:3], ALIGNED, method=cv2.LMEDS)[0]
        crop = crop_face(grey, face.box)
        aligned = crop if warp is None else cv2.warpAffine(grey, warp, (SIDE, SIDE))
        return cls(frame, centre, height, crop, cv2.GaussianBlur(aligned, (3, 3), 0), colours)


Track = list[Sighting]


def follow(frames: Iterable[Sequence[Sighting]]) -> list[Track]:
    """Join each sighting to the nearest open track that could be the same face."""
    tracks: list[Track] = []
    for sightings in frames:
        for sighting in sorted(sightings, key=lambda sighting: -sighting.height):
            candidates = [track for track in tracks if _continues(track[-1], sighting)]
            if candidates:
                min(candidates, key=lambda track: _distance(track[-1], sighting)).append(sighting)
            else:
                tracks.append([sighting])
    return tracks


def likeliest_speaker(tracks: Sequence[Track]) -> Track:
    """The face that is largest, longest on screen and most moving at the mouth."""
    return max(tracks, key=lambda track: sum(s.height for s in track) * _mouth_motion(track))


def _distance(before: Sighting, now: Sighting) -> float:
    return float(np.linalg.norm(now.centre - before.centre)) / max(before.height, now.height)


def _continues(before: Sighting, now: Sighting) -> bool:
    return (
        0 < now.frame - before.frame <= MAX_MISSED_FRAMES + 1
        and _distance(before, now) <= MAX_MOVE
        and 1 / MAX_GROWTH <= now.height / before.height <= MAX_GROWTH
        and cv2.compareHist(before.colours, now.colours, cv2.HISTCMP_CORREL) >= MIN_LIKENESS
    )


def _mouth_motion(track: Track) -> float:
    """Change around the mouth over change around the eyes: about 1 for a listener."""
    changes = [cv2.absdiff(a.aligned, b.aligned) for a, b in pairwise(track)]
    noise = 2.0  # Grey levels; it keeps a still face from dividing nothing by nothing.
    ratios = [(c[MOUTH].mean() + noise) / (c[EYES].mean() + noise) for c in changes]
    return float(np.mean(ratios)) if ratios else 1.0
