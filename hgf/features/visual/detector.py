"""YuNet, OpenCV's face detector (Wu et al., 2023)."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from hgf.compute.hub import fetching
from hgf.data.store import file_digest
from hgf.errors import UserError
from hgf.features.visual.yunet import YuNet

REPOSITORY = "opencv/face_detection_yunet"
FILE = "face_detection_yunet_2023mar.onnx"
REVISION = "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
LONGEST_SIDE = 640


@dataclass(frozen=True)
class Detection:
    """One face, in pixels of the image that was searched."""

    box: np.ndarray  # x, y, width, height
    landmarks: np.ndarray  # (5, 2): both eyes, the nose, both corners of the mouth


def locate_model() -> Path:
    """The file that `HGF_FACE_DETECTOR` names, or else the hub's."""
    if name := os.environ.get("HGF_FACE_DETECTOR"):
        path = Path(name).expanduser().absolute()
        if not path.is_file():
            raise UserError(f"HGF_FACE_DETECTOR names {path}, which is not a file.")
    else:
        from huggingface_hub import hf_hub_download

        fix = f"Get {FILE} from {REPOSITORY} by other means, and set HGF_FACE_DETECTOR to its path."
        with fetching("the face detector", fix):
            path = Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION))
    # DVC does not see this file, so another model in its place would pass unnoticed.
    if file_digest(path) != SHA256:
        raise UserError(f"{path} is not {FILE}: its SHA-256 should start with {SHA256[:8]}.")
    return path


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep OpenCV to one thread in the block, since clips are searched side by side."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)


def detect_faces(model: Path, image: np.ndarray) -> list[Detection]:
    height, width = image.shape[:2]
    scale = min(1.0, LONGEST_SIDE / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    rows = _load(model).faces(cv2.resize(image, size, interpolation=cv2.INTER_AREA)) / scale
    return [Detection(row[:4], row[4:].reshape(5, 2)) for row in rows if np.isfinite(row).all()]


@cache
def _load(model: Path) -> YuNet:
    return YuNet(model if model.is_file() else locate_model())  # As on another machine's worker
