"""The settings whose values follow from the training set."""

import math

import numpy as np
import torch

from hgf.errors import UserError
from hgf.graphs.batching import group
from hgf.graphs.graphset import UNKNOWN, GraphSet
from hgf.models.training.settings import TrainSettings

FEWEST_STEPS_AN_EPOCH = 16
FULL_BATCH_DIALOGUES = 32
FULL_BATCH_UTTERANCES = 256  # A full batch has this many or that many, whichever is more.
STEPS = 2600  # 80 epochs of MELD take this many.
FEWEST_EPOCHS = 10
MOST_EPOCHS = 200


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


def unseen_labels(train: GraphSet) -> list[str]:
    """The labels that no training utterance has, which only a starting model can know."""
    seen = set(train.classes().tolist())
    return [label for number, label in enumerate(train.labels) if number not in seen]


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
