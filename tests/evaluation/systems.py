"""Made-up predictions, with the luck of dialogues and of seeds."""

import numpy as np
import pandas as pd

LABELS = np.array(["neutral", "joy", "anger", "sadness"], dtype=object)


def make_truth(random, dialogues):
    dialogue = np.repeat(np.arange(dialogues), random.integers(2, 20, dialogues))
    label = random.choice(len(LABELS), len(dialogue), p=[0.5, 0.25, 0.15, 0.1])
    return dialogue, label, random.normal(0, 0.6, dialogues)


def make_system(random, truth, seeds=3, skill=0.7, seed_luck=0.2, dialogue_luck=0.5):
    """Its skill is a logit. All its seeds tend to miss the same utterances, as real ones do."""
    dialogue, label, ease = truth
    knack = ease + random.normal(0, dialogue_luck, len(ease))
    shared = skill + knack[dialogue] + random.logistic(size=len(label))
    right = shared + random.normal(0, seed_luck, (seeds, 1))
    right += random.normal(0, 0.5, right.shape)
    wrong = (label + random.integers(1, len(LABELS), len(label))) % len(LABELS)
    return pd.DataFrame(
        {
            "split": "test",
            "dialogue": np.tile(dialogue, seeds),
            "utterance": np.tile(np.arange(len(label)), seeds),
            "seed": np.repeat(np.arange(seeds), len(label)),
            "label": LABELS[np.tile(label, seeds)],
            "predicted": LABELS[np.where(right > 0, label, wrong).ravel()],
        }
    )
