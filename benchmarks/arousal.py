"""`python -m benchmarks.arousal DATA`: arousal against acted emotions, and against raters."""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from benchmarks.composed import sound_of
from hgf.speech.arousal import arousals, delivery_of

SCORED = range(13, 25)  # RAVDESS actors
RAISED, SUBDUED = ("03", "05", "06"), ("01", "02", "04")


def on_actors(data: Path, actors: Iterable[int] = SCORED) -> float:
    """The AUC for happy, angry and fearful against neutral, calm and sad.

    An actor's usual comes from all 60 of their clips. A clip with no arousal counts as usual.
    """
    paths = [path for n in actors for path in sorted(data.glob(f"ravdess/Actor_{n:02}/*"))]
    found = arousals([path.parent for path in paths], [delivery_of(sound_of(p)) for p in paths])
    emotions = np.array([path.name.split("-")[2] for path in paths])
    scores = np.array([arousal or 0 for arousal in found])
    counts = np.isin(emotions, RAISED + SUBDUED)
    return float(roc_auc_score(np.isin(emotions[counts], RAISED), scores[counts]))


def on_sitcoms(data: Path) -> tuple[float, int]:
    """Spearman's correlation with the raters, and the number of clips that have an arousal."""
    rows = pd.read_csv(data / "mustard/labels.csv")
    deliveries = [delivery_of(sound_of(data / "mustard" / name)) for name in rows["file"]]
    speakers = list(zip(rows["show"], rows["speaker"], strict=True))
    rows = rows.assign(ours=arousals(speakers, deliveries)).dropna(subset=["ours", "arousal"])
    return float(spearmanr(rows["ours"], rows["arousal"]).statistic), len(rows)


if __name__ == "__main__":
    print(f"RAVDESS: AUC {on_actors(Path(sys.argv[1])):.3f}")
    print("MUStARD++: Spearman {:.2f} over {} clips".format(*on_sitcoms(Path(sys.argv[1]))))
