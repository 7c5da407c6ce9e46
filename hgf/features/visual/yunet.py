"""YuNet on ONNX Runtime, which takes a third of the time that OpenCV's own engine does."""

from pathlib import Path

import cv2
import numpy as np

from hgf.compute.onnx_runtime import import_onnx_runtime

STRIDES = (8, 16, 32)  # The side of a cell, in each of three grids
OUTPUTS = ("cls", "obj", "bbox", "kps")
MIN_CONFIDENCE = 0.7
MOST_OVERLAP = 0.3


class YuNet:
    """The face detector. It takes images of any size, from any thread."""

    def __init__(self, model: Path) -> None:
        runtime = import_onnx_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # Clips are searched side by side instead.
        self.session = runtime.InferenceSession(_of_any_size(model), options)

    def faces(self, image: np.ndarray) -> np.ndarray:
        """A row for each face in a BGR image, surest first: x, y, width, height, five points."""
        height, width = image.shape[:2]
        planes = np.zeros((1, 3, *(n + -n % STRIDES[-1] for n in (height, width))), np.float32)
        planes[0, :, :height, :width] = cv2.split(image)
        names = [f"{output}_{stride}" for stride in STRIDES for output in OUTPUTS]
        outputs = dict(zip(names, self.session.run(names, {"input": planes}), strict=True))
        found = [
            _candidates(stride, planes.shape[3], *(outputs[f"{o}_{stride}"][0] for o in OUTPUTS))
            for stride in STRIDES
        ]
        rows, scores = map(np.concatenate, zip(*found, strict=True))
        boxes = rows[:, :4].astype(int).tolist()
        return rows[list(cv2.dnn.NMSBoxes(boxes, scores.tolist(), MIN_CONFIDENCE, MOST_OVERLAP))]


def _of_any_size(model: Path) -> bytes:
    """The model without the size of 640x640 pixels that its file declares, which no layer needs."""
    import onnx

    network = onnx.load(model)
    del network.graph.value_info[:]
    for output in network.graph.output:
        output.type.tensor_type.shape.dim[1].Clear()
    for side in network.graph.input[0].type.tensor_type.shape.dim[2:]:
        side.Clear()
    return network.SerializeToString()


def _candidates(
    stride: int,
    width: int,
    is_face: np.ndarray,
    is_object: np.ndarray,
    boxes: np.ndarray,
    points: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and scores of one grid's surer cells. A cell gives places from its corner, in cells."""
    scores = np.sqrt(is_face * is_object)[:, 0]
    cells = np.flatnonzero(scores >= MIN_CONFIDENCE)
    corners = np.stack(np.divmod(cells, width // stride)[::-1], axis=1).astype(np.float32)
    sizes = np.exp(boxes[cells, 2:])
    parts = corners + boxes[cells, :2] - sizes / 2, sizes, np.tile(corners, 5) + points[cells]
    return stride * np.hstack(parts), scores[cells]
