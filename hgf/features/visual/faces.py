"""The speaker's face in each clip, as a few grey crops."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from hgf.data.schema import Box, Clip, Utterance
from hgf.features.cache import Cache
from hgf.features.clips import ClipResult, ClipWork, extract_clips
from hgf.features.face_crops import FaceCrops
from hgf.features.visual.detector import detect_faces, locate_model, one_thread
from hgf.features.visual.framing import crop_face
from hgf.features.visual.tracking import Sighting, follow, likeliest_speaker
from hgf.media.frames import read_frames

LIBRARIES = ("av", "onnxruntime", "opencv-python-headless")
NO_FACE = ClipResult(None, ["no_face"])


def extract_faces(
    utterances: Sequence[Utterance],
    fps: float,
    cache: Cache | None = None,
    detector: Path | None = None,
) -> FaceCrops:
    """Crops from `fps` frames a second. With no `detector` file, it is fetched if needed."""
    clips = {utterance.key: utterance.video for utterance in utterances if utterance.video}
    if detector is None and any(clip.face is None for clip in clips.values()):
        detector = locate_model()
    work = partial(crop_speakers, fps=fps, detector=detector)
    job = ClipWork("faces", work, {"fps": float(fps)}, __name__, LIBRARIES)
    return FaceCrops(*extract_clips(job, clips, cache))


@one_thread()
def crop_speakers(
    folder: Path, clips: Sequence[Clip], fps: float, detector: Path | None
) -> list[ClipResult]:
    """With no face in view a clip is masked: a whole frame never stands in for one."""
    boxed: list[list[np.ndarray]] = [[] for _ in clips]
    searched: list[list[list[Sighting]]] = [[] for _ in clips]
    for index, image in read_frames(folder, clips, fps):
        clip = clips[index]
        frames = searched[index]
        if clip.face:
            boxed[index].append(crop_face(_grey(image), _in_pixels(clip.face, image)))
        else:
            assert detector
            frames.append(_sightings(len(frames), image, clip.region, detector))
    results = []
    for crops, frames in zip(boxed, searched, strict=True):
        if tracks := follow(frames):
            crops = [sighting.crop for sighting in likeliest_speaker(tracks)]
        flags = ["face_guessed"] if len(tracks) > 1 else []
        results.append(ClipResult(np.stack(crops), flags) if crops else NO_FACE)
    return results


def _sightings(frame: int, image: np.ndarray, region: Box | None, detector: Path) -> list[Sighting]:
    if region:
        x, y, width, height = _in_pixels(region, image).astype(int)
        image = np.ascontiguousarray(image[y : y + max(1, height), x : x + max(1, width)])
    grey = _grey(image)
    return [Sighting.of(frame, image, grey, face) for face in detect_faces(detector, image)]


def _in_pixels(box: Box, image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    return np.array(box) * [width, height, width, height]


def _grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
