"""The language of each stretch of speech, where a short or unclear one follows its neighbours."""

import numpy as np

from hgf.data.schema import Seconds

CONVINCING: Seconds = 3.0  # A shorter stretch counts for less, and a longer one for more.
MOST_EVIDENCE = 5.0  # One stretch counts for no more than this, in log odds.
SWITCH = 6.0  # What a change of language costs, in log odds


def likeliest_languages(scores: np.ndarray, lengths: np.ndarray, before: int | None) -> list[int]:
    """The column of each stretch's language, by Viterbi's algorithm.

    `scores` are log probabilities, stretch by language, and `lengths` are in seconds. `before` is
    the column of the language that was spoken before the first stretch, if that is known.
    """
    evidence = (scores - scores.max(axis=1, keepdims=True)).clip(min=-MOST_EVIDENCE)
    evidence *= lengths[:, None] / CONVINCING
    columns = np.arange(scores.shape[1])
    best = np.zeros(len(columns)) if before is None else -SWITCH * (columns != before)
    came_from = []
    for row in evidence:
        switched = best.max() - SWITCH
        came_from.append(np.where(best >= switched, columns, best.argmax()))
        best = np.maximum(best, switched) + row
    path = [int(best.argmax())]
    for step in came_from[:0:-1]:
        path.append(int(step[path[-1]]))
    return path[::-1]
