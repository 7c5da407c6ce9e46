"""The dev scores that choose an epoch."""

import numpy as np

from hgf.loop.state import Scores


def dev_scores(probabilities: np.ndarray, classes: np.ndarray) -> Scores:
    """A negative class is unlabelled. One past the last is a label that training lacks."""
    probabilities, classes = probabilities[classes >= 0], classes[classes >= 0]
    predicted, count = probabilities.argmax(axis=1), probabilities.shape[1] + 1
    support, answers, hits = (
        np.bincount(x, minlength=count) for x in (classes, predicted, classes[classes == predicted])
    )
    f1 = 2 * hits / (support + answers).clip(min=1)
    chances = np.pad(probabilities, ((0, 0), (0, 1)))[np.arange(len(classes)), classes]
    return {
        "dev_weighted_f1": float(f1 @ support / len(classes)),
        "dev_loss": float(-np.log(chances.clip(min=1e-9)).mean()),
    }
