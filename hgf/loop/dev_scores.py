"""The dev scores that choose an epoch."""

import numpy as np

from hgf.loop.state import Scores


def dev_scores(probabilities: np.ndarray, classes: np.ndarray) -> Scores:
    """Weighted F1 and cross-entropy.

    Args:
        probabilities: `(utterances, classes)`.
        classes: Each utterance's true class. A negative one has no label, and is left out. One
            past the last is a label that training lacks, and is always a mistake.
    """
    labelled = classes >= 0
    probabilities = probabilities[labelled]
    classes = classes[labelled]
    predicted = probabilities.argmax(axis=1)
    count = probabilities.shape[1] + 1
    support = np.bincount(classes, minlength=count)
    answers = np.bincount(predicted, minlength=count)
    hits = np.bincount(classes[classes == predicted], minlength=count)
    f1 = 2 * hits / (support + answers).clip(min=1)
    with_unseen_class = np.pad(probabilities, ((0, 0), (0, 1)))
    chances = with_unseen_class[np.arange(len(classes)), classes]
    return {
        "dev_weighted_f1": float(f1 @ support / len(classes)),
        "dev_loss": float(-np.log(chances.clip(min=1e-9)).mean()),
    }
