"""The settings whose values follow from the training set."""

import math

import numpy as np
import torch

from hgf.errors import UserError
from hgf.graphs.batching import group
from hgf.graphs.graphset import UNKNOWN, GraphSet
from hgf.models.training.settings import TrainSettings

FEWEST_STEPS_AN_EPOCH = 16
FULL_BATCH_DIALOGUES, FULL_BATCH_UTTERANCES = 32, 256  # Whichever is more
STEPS, FEWEST_EPOCHS, MOST_EPOCHS = 2600, 10, 200  # 80 epochs of MELD take that many steps.


def batch_size_for(settings: TrainSettings, train: GraphSet) -> int:
    if settings.batch_size != "auto":
        return settings.batch_size
    dialogues = len(train.dialogues)
    full = max(FULL_BATCH_DIALOGUES, FULL_BATCH_UTTERANCES * dialogues // len(train.keys))
    return min(math.ceil(dialogues / FEWEST_STEPS_AN_EPOCH), full)


def epochs_for(settings: TrainSettings, train: GraphSet) -> int:
    if settings.epochs != "auto":
        return settings.epochs
    steps = len(group(train.dialogues, batch_size_for(settings, train)))
    return min(max(FEWEST_EPOCHS, math.ceil(STEPS / steps)), MOST_EPOCHS)


def class_weights_for(settings: TrainSettings, train: GraphSet) -> torch.Tensor | None:
    """`balanced` gives every class the same total weight. A label that is not named weighs 1."""
    if settings.class_weights == "none":
        return None
    if settings.class_weights == "balanced":
        classes = train.classes()
        counts = np.bincount(classes[classes != UNKNOWN], minlength=len(train.labels))
        return torch.tensor(counts.mean() / counts.clip(min=1), dtype=torch.float32)
    named = {label.casefold(): weight for label, weight in settings.class_weights.items()}
    if strangers := named.keys() - {label.casefold() for label in train.labels}:
        raise UserError(
            f"train.class_weights names '{min(strangers)}', which no training utterance has. "
            f"The labels are: {', '.join(train.labels)}."
        )
    return torch.tensor([named.get(label.casefold(), 1.0) for label in train.labels])
